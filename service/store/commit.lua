-- Writes an action, all of it, but only if nothing that it read has changed. Returns 1 if written.
-- ARGV: the realm's revision, the seconds that a throw-away realm has left (else 0), and the steps.
-- A step is a name and its arguments. A "same" step checks that a document is unchanged, and all of
-- those come before the first write.
-- A step names a key by its place in KEYS, whose second is scripts.py's NEVER_STORED.
local rev, _, tick, last_entry, heads, entries, receipts, undos = unpack(KEYS, 1, 8)
local watchers, changed = KEYS[9], KEYS[10]
local revision, watched = unpack(redis.call('MGET', rev, watchers))
if revision ~= ARGV[1] then return 0 end
local lifetime = tonumber(ARGV[2])
local touched = {}

local write = redis.call
if lifetime > 0 then
  write = function(command, key, ...)
    touched[key] = true
    return redis.call(command, key, ...)
  end
end

-- A backup or restore is reading the realm, and must learn what changes. See watching.py.
if watched then
  local unnoted = write
  write = function(command, key, ...)
    local reply = unnoted(command, key, ...)
    if redis.call('HEXISTS', changed, key) == 1 then
      -- Every command that writes a document names one field, straight after the key.
      redis.call('HSET', changed, key .. ' ' .. (...), '')
    end
    return reply
  end
end

local function add_to_log(receipt, entry, undo, subjects, log_size, undo_size)
  local number = string.format('%d', write('INCR', last_entry))
  local header, names, newest = receipt, {}, {}
  for subject in string.gmatch(subjects, '%S+') do names[#names + 1] = subject end
  -- In batches, because Lua cannot unpack the thousands that a mass reset may name.
  for first = 1, #names, 500 do
    local last = math.min(first + 499, #names)
    for at, before in ipairs(redis.call('HMGET', heads, unpack(names, first, last))) do
      local subject = names[first + at - 1]
      header = header .. ' ' .. subject .. '=' .. (before or '0')
      newest[2 * at - 1], newest[2 * at] = subject, number
    end
    write('HSET', heads, unpack(newest, 1, 2 * (last - first + 1)))
  end
  write('HSET', entries, number, header .. '\n' .. entry)
  write('HSET', receipts, receipt, number)
  if undo ~= '' then write('HSET', undos, number, undo) end
  write('HDEL', undos, number - undo_size)
  local oldest = redis.call('HGET', entries, number - log_size)
  if oldest then
    write('HDEL', entries, number - log_size)
    write('HDEL', receipts, string.match(oldest, '^%w+'))
  end
end

local function post(box, item, size, seconds)
  if write('LPUSH', box, write('INCR', tick) .. ' ' .. item) > tonumber(size) then
    write('LTRIM', box, 0, size - 1)
  end
  write('EXPIRE', box, seconds)
end

local function archive(order, fights, fight_id, size)
  if write('RPUSH', order, fight_id) > tonumber(size) then
    local oldest = write('LPOP', order)
    if write('HDEL', fights, oldest) == 1 then write('HDEL', heads, oldest) end
  end
end

local words = ARGV
local function key_at(at) return KEYS[tonumber(words[at])] end

local at = 3
while at <= #words do
  local step = words[at]
  if step == 'same' then
    local key, field = key_at(at + 1), words[at + 2]
    local value
    if field == '' then value = redis.call('GET', key) else value = redis.call('HGET', key, field) end
    if (value or '') ~= words[at + 3] then return 0 end
    at = at + 4
  elseif step == 'log' then
    add_to_log(unpack(words, at + 1, at + 6))
    at = at + 7
  elseif step == 'post' then
    post(key_at(at + 1), unpack(words, at + 2, at + 4))
    at = at + 5
  elseif step == 'archive' then
    archive(key_at(at + 1), key_at(at + 2), words[at + 3], words[at + 4])
    at = at + 5
  else -- a plain Redis command, for which `step` is the number of words that follow
    write(words[at + 1], key_at(at + 2), unpack(words, at + 3, at + step))
    at = at + step + 1
  end
end

for key in pairs(touched) do
  local left = redis.call('TTL', key)
  if left == -1 or left > lifetime then redis.call('EXPIRE', key, lifetime) end
end
return 1
