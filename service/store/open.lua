-- Reads, in one step, all that a HUD's request usually needs. Returns nil if the realm has changed.
-- Otherwise: the avatar's count of recent requests, the position of the realm's latest mail, the
-- unseen mail (newest first), and then a key, a field and a value for each document.
local rev, tick, avatars, regions, fights, characters, box, rate, unread, pairings, reply, heard =
  unpack(KEYS)
local revision, avatar, system, region, seen, window, secret_name = unpack(ARGV)
if redis.call('GET', rev) ~= revision then return nil end

local result = {0, tonumber(redis.call('GET', tick) or 0), {}}
local function read(key, field)
  local value
  if field == '' then
    value = redis.call('GET', key)
  else
    value = redis.call('HGET', key, field)
  end
  local size = #result
  result[size + 1], result[size + 2], result[size + 3] = key, field, value or ''
  return value
end

read(regions, region)
-- With pairing on, a request that names none of the avatar's secrets may be anyone's, so it must
-- not use up their rate limit or mark their mail as read.
if secret_name ~= '' then
  if not string.find(read(pairings, avatar) or '', '"secret":"' .. secret_name, 1, true) then
    return result
  end
end
read(reply, '')
if heard then read(heard, '') end
read(avatars, avatar)
-- Fetch the avatar's fight and its fighters' characters too, to save round trips. Searching the
-- JSON for one field at a time is cheaper than decoding it, and works in any order of fields.
-- A wrong match only costs a spare read, and Python fetches whatever is missed.
for fight_id in string.gmatch(read(characters, avatar) or '', '"fight":"(%w+)"') do
  local fight = read(fights, fight_id) or ''
  for key in string.gmatch(fight, '"id":"(%x+%-[%x%-]+)"') do
    if key ~= avatar then read(characters, key) end
  end
  -- A judge or game master is not listed among the fighters, but is told of their moves.
  local judge = string.match(fight, '"judge":"([%x%-]+)"')
  if judge and judge ~= avatar then
    read(characters, judge)
    read(avatars, judge)
  end
end

if seen ~= '' then
  local mail = result[3]
  local item = redis.call('LINDEX', box, 0)
  while item and tonumber(string.match(item, '^%d+')) > tonumber(seen) do
    mail[#mail + 1] = item
    item = redis.call('LINDEX', box, #mail)
  end
end

-- Count the request for the rate limit, and mark the mailbox as read. Neither is worth a write to
-- disk, hence REPL_NONE. With pcall, a full Redis that refuses these writes still answers reads.
if redis.set_repl then redis.set_repl(redis.REPL_NONE) end
local requests = redis.pcall('INCR', rate)
if requests == 1 then redis.call('EXPIRE', rate, window) end
if type(requests) == 'number' then result[1] = requests end
redis.pcall('ZREM', unread, system .. ' ' .. avatar)
return result
