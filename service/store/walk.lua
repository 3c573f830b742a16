-- Reads the log backwards. ARGV: an avatar or fight to follow (or ''), the entry to start at (or ''
-- for the newest), and how many. Returns a number and a stored entry for each.
local entries, heads, last_entry = unpack(KEYS)
local subject, number, wanted = ARGV[1], ARGV[2], tonumber(ARGV[3])
if number == '' and subject == '' then
  number = redis.call('GET', last_entry)
elseif number == '' then
  number = redis.call('HGET', heads, subject)
end

local found = {}
while number and #found < 2 * wanted do
  local stored = redis.call('HGET', entries, number)
  if not stored then break end
  local before = number - 1
  if subject ~= '' then
    local header = string.match(stored, '^[^\n]*')
    local _, link = string.find(header, ' ' .. subject .. '=', 1, true)
    if not link then break end
    before = string.match(header, '^%d+', link + 1)
  end
  found[#found + 1] = tonumber(number)
  found[#found + 1] = stored
  number = before
end
return found
