-- Finds the log entries of one avatar that come next after a given entry. The log links backwards
-- only, so this walks back from their newest. ARGV: the avatar, the entry's number, how many are
-- wanted, and the most steps to take. Returns their numbers, oldest first.
local entries, heads = unpack(KEYS)
local avatar, after, wanted, steps = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local number = tonumber(redis.call('HGET', heads, avatar) or 0)

local newer = {}
while number > after do
  local stored = #newer < steps and redis.call('HGET', entries, number)
  if not stored then return {} end
  local _, link = string.find(stored, ' ' .. avatar .. '=', 1, true)
  if not link then return {} end
  newer[#newer + 1] = number
  number = tonumber(string.match(stored, '^%d+', link + 1))
end

local found = {}
for at = #newer, math.max(#newer - wanted + 1, 1), -1 do found[#found + 1] = newer[at] end
return found
