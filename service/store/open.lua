-- Reads, in one step, all that a HUD's request usually needs. Returns nil if the realm has changed.
-- Otherwise: the avatar's count of recent requests, the position of the realm's latest mail, the
-- unseen mail (newest first), and then a key, a field and a value for each document. A key is given
-- as its place in KEYS, counted from 0.
local rev, tick, avatars, regions, fights, characters, box, rate, unread, pairings, reply, heard =
  unpack(KEYS)
local revision, avatar, system, region, seen, window, secret_name = unpack(ARGV)
local singles = redis.call('MGET', rev, tick, reply, heard or reply)
if singles[1] ~= revision then return nil end

local places = {}
for place = 1, #KEYS do places[KEYS[place]] = place - 1 end

local result, size = {0, tonumber(singles[2] or 0), {}}, 3
local function give(key, field, value)
  result[size + 1], result[size + 2], result[size + 3] = places[key], field, value or ''
  size = size + 3
  return value
end

local function read(key, field) return give(key, field, redis.call('HGET', key, field)) end

read(regions, region)
-- With pairing on, a request that names none of the avatar's secrets may be anyone's, so it must
-- not use up their rate limit or mark their mail as read.
if secret_name ~= '' then
  if not string.find(read(pairings, avatar) or '', '"secret":"' .. secret_name, 1, true) then
    return result
  end
end
give(reply, '', singles[3])
if heard then give(heard, '', singles[4]) end
read(avatars, avatar)

-- Fetch the avatar's fight and its fighters' characters too, to save round trips. Searching the
-- JSON for one field at a time is cheaper than decoding it, and works in any order of fields.
-- A wrong match only costs a spare read, and Python fetches whatever is missed.
local function values_after(json, name, pattern)
  local values, _, stop = {}, string.find(json, name, 1, true)
  while stop do
    values[#values + 1] = string.match(json, pattern, stop + 1)
    -- A plain search is many times quicker than one for a pattern.
    _, stop = string.find(json, name, stop, true)
  end
  return values
end

local KEY = '^(%x+%-[%x%-]+)"'
for _, fight_id in ipairs(values_after(read(characters, avatar) or '', '"fight":"', '^(%w+)"')) do
  local fight = read(fights, fight_id) or ''
  for _, key in ipairs(values_after(fight, '"id":"', KEY)) do
    if key ~= avatar then read(characters, key) end
  end
  -- A judge or game master is not listed among the fighters, but is told of their moves.
  local judge = values_after(fight, '"judge":"', KEY)[1]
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
