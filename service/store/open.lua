-- Reads, in one step, all that a HUD's request usually needs. Returns nil if the realm has changed.
-- Otherwise: the avatar's recent requests, the mail clock, the unseen mail (newest first), and then
-- a collection, a field and a value for each document.
local prefix = string.sub(KEYS[1], 1, -4)
local rev, avatar, system, region, reply, heard, box, seen, window = unpack(ARGV)
if redis.call('GET', KEYS[1]) ~= rev then return nil end

local result = {0, tonumber(redis.call('GET', prefix .. 'tick') or 0), {}}
local function read(collection, field)
  local value
  if field == '' then
    value = redis.call('GET', prefix .. collection)
  else
    value = redis.call('HGET', prefix .. collection, field)
  end
  local size = #result
  result[size + 1], result[size + 2], result[size + 3] = collection, field, value or ''
  return value
end

read(reply, '')
if heard ~= '' then read(heard, '') end
read('avatars', avatar)
read('regions', region)
-- These patterns only guess what to fetch early. Whatever they miss is read when asked for.
local characters = 'characters:' .. system
local fight_id = string.match(read(characters, avatar) or '', '"fight":"(%w+)","afk')
if fight_id then
  for key in string.gmatch(read('fights', fight_id) or '', '{"id":"(%x+%-[%x%-]+)"') do
    if key ~= avatar then read(characters, key) end
  end
end

if seen ~= '' then
  local mail = result[3]
  local item = redis.call('LINDEX', prefix .. box, 0)
  while item and tonumber(string.match(item, '^%d+')) > tonumber(seen) do
    mail[#mail + 1] = item
    item = redis.call('LINDEX', prefix .. box, #mail)
  end
end

-- Bookkeeping that is not worth a disk sync, and must not stop reads when memory is full.
if redis.set_repl then redis.set_repl(redis.REPL_NONE) end
local rate = prefix .. 'rate:' .. avatar
local requests = redis.pcall('INCR', rate)
if requests == 1 then redis.call('EXPIRE', rate, window) end
if type(requests) == 'number' then result[1] = requests end
redis.pcall('ZREM', prefix .. 'unread:' .. region, system .. ' ' .. avatar)
return result
