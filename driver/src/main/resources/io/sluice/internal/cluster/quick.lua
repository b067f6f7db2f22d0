-- The beginning of the script that admit.lua completes. While nobody in the cluster waits, it takes
-- and gives back free slots in about half the time, since it makes no function and parses no claim:
-- Lua pays for those at every call. It stops at the first piece of news that needs more.
--
-- A piece of news is a verb and a number. After "ask" or "hold" come the words of a claim: class,
-- time waited, tenant, how many charges, and for each its limit, amount, capacity and whether it is
-- needed.
local jvms, claims, counts, lanes, waiting, settings = unpack(KEYS)
local channels, me, session, lease, mode = unpack(ARGV, 1, 5)
-- A join or a beat has two more: the version of the JVM's settings, and its session's first lease.
local renews = mode == 'join' or mode == 'beat'
local position = renews and 7 or 5
local answers = {}

if mode == 'work' and redis.call('EXISTS', lanes) == 0
    and redis.call('HGET', claims, me) == session then
  while position < #ARGV do
    local verb, number = ARGV[position + 1], ARGV[position + 2]
    local id = me .. '/' .. number
    if verb == 'ask' then
      local words = {unpack(ARGV, position + 3, position + 6 + 4 * ARGV[position + 6])}
      local free = true
      for at = 5, #words, 4 do
        local used = redis.call('HGET', counts, 'u' .. words[at]) or 0
        free = free and used + words[at + 1] <= tonumber(words[at + 2])
      end
      if not free then break end
      for at = 5, #words, 4 do redis.call('HINCRBY', counts, 'u' .. words[at], words[at + 1]) end
      redis.call('HSET', claims, id, cmsgpack.pack(words))
      local last = #answers
      answers[last + 1], answers[last + 2], answers[last + 3] = tonumber(number), 0, 0
      position = position + 2 + #words
    else
      local packed = verb == 'drop' and redis.call('HGET', claims, id)
      if not packed then break end
      local words, passed = cmsgpack.unpack(packed)
      if passed then break end
      redis.call('HDEL', claims, id)
      for at = 5, #words, 4 do
        local limit = words[at]
        local used = redis.call('HINCRBY', counts, 'u' .. limit, '-' .. words[at + 1])
        if limit ~= words[3] then
          -- A stall begins no sooner than its waiter, so only the census needs this to change.
          redis.call('HINCRBY', counts, 'e' .. limit, '1')
        elseif used == 0 then
          redis.call('HDEL', counts, 'u' .. limit, 'e' .. limit)
        end
      end
      position = position + 2
    end
  end
  if position == #ARGV then return {answers} end
end
