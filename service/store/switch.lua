-- The last step of a restore: renames the keys that it staged to be the realm's live keys. The old
-- keys are kept for a while, so that the restore can be taken back.
-- Returns 1, or 0 with nothing changed.
local rev_key, realm_key, last_entry_key = KEYS[1], KEYS[2], KEYS[3]
-- KEYS 4 to 6 are where those three are kept.
local record_key = KEYS[7]
-- A watch on the avatars, begun before they were staged. See watching.py.
local watchers, notes, token = KEYS[8], KEYS[9], ARGV[9]
-- In `realm`, the token stands where this number goes.
local first_count = tonumber(ARGV[10])
-- The last key is scripts.py's NEVER_STORED.
local revision_read, new_revision, realm, last_entry = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local record, record_seconds, kept_seconds = ARGV[5], ARGV[6], ARGV[7]
-- Unless this is '', the copy from an earlier restore stays, and the present log must end here.
local log_ends_at = ARGV[8]
local keep_earlier_copy = log_ends_at ~= ''

-- The rest come in threes, one for each key that is replaced. The avatars are first.
local parts = {}
for at = 10, #KEYS - 1, 3 do
  parts[#parts + 1] = {
    staged = KEYS[at], live = KEYS[at + 1], kept = KEYS[at + 2],
    size_command = ARGV[at + 1], size = tonumber(ARGV[at + 2]), must_be_empty = ARGV[at + 3] == '1',
  }
end
local avatars = parts[1]

if redis.call('GET', rev_key) ~= revision_read then return 0 end
if redis.call('EXISTS', watchers) == 0 or not redis.call('HGET', notes, token) then return 0 end
if keep_earlier_copy and redis.call('GET', last_entry_key) ~= log_ends_at then return 0 end
for _, part in ipairs(parts) do
  if redis.call(part.size_command, part.staged) ~= part.size then return 0 end
  if part.must_be_empty and redis.call('EXISTS', part.live) == 1 then return 0 end
end

-- backup.py has seen to it that no avatar's count of actions is lowered. This does the same for
-- those who have acted since it looked.
local function count_in(avatar)
  return tonumber(string.match(avatar or '', '"actions":(%d+)') or 0)
end
for _, note in ipairs(redis.call('HKEYS', notes)) do
  local key, avatar = string.match(note, '^(%S+) (.*)$')
  if key == avatars.live then
    local least = count_in(redis.call('HGET', key, avatar))
    local restored = redis.call('HGET', avatars.staged, avatar)
    if not restored then
      first_count = math.max(first_count, least)
    elseif count_in(restored) < least then
      local raised = string.gsub(restored, '"actions":%d+', string.format('"actions":%d', least), 1)
      redis.call('HSET', avatars.staged, avatar, raised)
    end
  end
end
realm = string.gsub(realm, '"' .. token .. '"', string.format('%d', first_count), 1)

local function set_aside(live, kept)
  if keep_earlier_copy then return redis.call('UNLINK', live) end
  redis.call('UNLINK', kept)
  if redis.call('EXISTS', live) == 1 then
    redis.call('RENAME', live, kept)
    redis.call('EXPIRE', kept, kept_seconds)
  end
end
for _, part in ipairs(parts) do
  set_aside(part.live, part.kept)
  if part.size > 0 then
    redis.call('RENAME', part.staged, part.live)
    redis.call('PERSIST', part.live)
  end
end
for at, value in ipairs({new_revision, realm, last_entry}) do
  set_aside(KEYS[at], KEYS[at + 3])
  redis.call('SET', KEYS[at], value)
end
redis.call('SETEX', record_key, record_seconds, record)
return 1
