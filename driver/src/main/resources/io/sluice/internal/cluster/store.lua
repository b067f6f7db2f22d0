-- Replaces the stored settings if they have the version that the caller expects. Returns the new
-- version, or 0. A version is at least the time of its change, so that one made after an empty
-- restart outranks the older ones that JVMs bring back.
local settings = KEYS[1]
local channels, expected, version, text = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
if tonumber(redis.call('HGET', settings, 'version') or 0) ~= expected then return 0 end
if version == 0 then version = math.max(expected + 1, redis.call('TIME')[1] * 1000) end
redis.call('HSET', settings, 'version', string.format('%.0f', version), 'text', text)
redis.call('PUBLISH', channels .. 'all', '')
return version
