-- Applies one JVM's news, then starts every waiter that fits.
--
-- jvms     sorted set: each JVM, by the time at which its lease lapses
-- claims   hash: each JVM's session under its name, and each of its claims under NAME/ID: its
--          words, the limit that it was let past, and if it waits, since when and where
-- counts   hash: by limit, what is used (u), how many waiters need it (w), when a holder last
--          ended (e), and how many run that were let past it (r)
-- lanes    hash: the waiters that need the same limits, and when their tenant last had a turn
-- waiting  sorted set, in the order of its members' text: lane, rank, claim
--
-- The other keys all follow from claims, and claims from what the JVMs state as they join.
--
-- A piece of news is a verb and a number. After "ask" or "hold" come the words of a claim: class,
-- time waited, tenant, how many charges, and for each its limit, amount, capacity and whether it is
-- needed. Times are microseconds of this server's clock. JVMs send only durations.
local jvms, claims, counts, lanes, waiting, settings = unpack(KEYS)
local channels, me, session, lease, mode = unpack(ARGV, 1, 5)
-- A join or a beat has three more: the version of the JVM's settings, its session's first lease,
-- and the number of its oldest waiter.
local renews = mode == 'join' or mode == 'beat'
local position = renews and 8 or 5
local answers = {}

local LANE, CLASS, TIME = 40, 3, 16

-- Taking a free slot needs no clock.
local instant
local function now()
  if not instant then
    local clock = redis.call('TIME')
    instant = clock[1] * 1e6 + clock[2]
  end
  return instant
end

local function keep(key) redis.call('PEXPIRE', key, math.floor(lease * 6 / 1000)) end

local function digits(time) return string.format('%016.0f', time) end

local known = {}
local function count(field)
  known[field] = known[field] or tonumber(redis.call('HGET', counts, field)) or 0
  return known[field]
end

local function add(field, amount)
  known[field] = redis.call('HINCRBY', counts, field, amount)
  if known[field] == 0 then redis.call('HDEL', counts, field) end
end

local function stamp(limit)
  known['e' .. limit] = now()
  redis.call('HSET', counts, 'e' .. limit, digits(now()))
end

local function parse(id, words)
  local charges = {}
  for at = 5, #words, 4 do
    local limit, amount, capacity, needed = unpack(words, at, at + 3)
    charges[#charges + 1] =
      {limit = limit, amount = amount, capacity = tonumber(capacity), needed = needed == '1'}
  end
  return {id = id, words = words, charges = charges,
    class = words[1], waited = words[2], tenant = words[3]}
end

local function load(id)
  local packed = redis.call('HGET', claims, id)
  if not packed then return nil end
  local words, passed, since, lane, place = cmsgpack.unpack(packed)
  local claim = parse(id, words)
  claim.passed, claim.since, claim.lane, claim.place = passed, since, lane, place
  return claim
end

local function fits(charge)
  if not charge.needed then return true end
  local used = count('u' .. charge.limit)
  return used == 0 or used + charge.amount <= charge.capacity
end

-- The index of the first charge that is full, or reserved by a waiter who goes first.
local function lacking(claim, reserved)
  for index, charge in ipairs(claim.charges) do
    if not fits(charge) or (charge.needed and reserved[charge.limit]) then return index end
  end
end

local function answer(id, index, used)
  answers[#answers + 1] = tonumber(string.sub(id, #me + 2))
  answers[#answers + 1] = index
  answers[#answers + 1] = used
end

local function list(claim)
  for _, charge in ipairs(claim.charges) do add('w' .. charge.limit, 1) end
  redis.call('HSETNX', lanes, claim.lane, 0)
  redis.call('ZADD', waiting, 0, claim.place)
  keep(lanes)
  keep(waiting)
end

local function enqueue(claim)
  local needs = {claim.tenant}
  for _, charge in ipairs(claim.charges) do
    if charge.needed then needs[#needs + 1] = charge.limit end
  end
  claim.since = now() - claim.waited
  claim.lane = redis.sha1hex(cmsgpack.pack(needs))
  claim.place = claim.lane .. claim.class .. digits(claim.since) .. claim.id
  redis.call('HSET', claims, claim.id,
    cmsgpack.pack(claim.words, false, claim.since, claim.lane, claim.place))
  list(claim)
end

local function first(lane)
  return redis.call('ZRANGEBYLEX', waiting, '[' .. lane, '(' .. lane .. '~', 'LIMIT', 0, 1)[1]
end

local function dequeue(claim)
  redis.call('ZREM', waiting, claim.place)
  if not first(claim.lane) then redis.call('HDEL', lanes, claim.lane) end
  for _, charge in ipairs(claim.charges) do add('w' .. charge.limit, -1) end
  claim.place = nil
end

local function take(claim)
  for _, charge in ipairs(claim.charges) do add('u' .. charge.limit, charge.amount) end
  redis.call('HSET', claims, claim.id, cmsgpack.pack(claim.words, claim.passed))
end

local function remove(claim, ended)
  redis.call('HDEL', claims, claim.id)
  if claim.place then return dequeue(claim) end
  for _, charge in ipairs(claim.charges) do
    add('u' .. charge.limit, '-' .. charge.amount)
    if charge.limit == claim.tenant and count('u' .. charge.limit) == 0 then
      redis.call('HDEL', counts, 'e' .. charge.limit)
    elseif ended and charge.needed and not claim.passed then
      -- One that passed a limit frees no place in it, so its end does not end a stall.
      stamp(charge.limit)
    end
  end
  if claim.passed then add('r' .. claim.passed, -1) end
end

-- A JVM that no longer listens gets nothing. If it lives, it finds itself unknown and joins again.
-- A grant names its session, since the JVM may be about to begin another, which undoes the grant.
local function grant(claim)
  local jvm, number = string.match(claim.id, '(.*)/(.*)')
  dequeue(claim)
  take(claim)
  if jvm == me then
    answer(claim.id, claim.passed and -1 or 0, 0)
  elseif redis.call('PUBLISH', channels .. jvm,
      redis.call('HGET', claims, jvm) .. '/' .. number) == 0 then
    remove(claim)
    redis.call('HSET', claims, jvm, '0')
  end
end

local function head(lane, turn)
  local place = first(lane)
  local claim = place and load(string.sub(place, LANE + CLASS + TIME + 1))
  if claim then
    claim.rank = claim.class .. digits(math.max(claim.since, turn)) .. digits(claim.since)
  end
  return claim
end

-- Looks only at the first of each lane. Returns the limits that those who must wait have reserved.
local function grantAll()
  local heads, turns = {}, redis.call('HGETALL', lanes)
  for i = 1, #turns, 2 do heads[#heads + 1] = head(turns[i], tonumber(turns[i + 1])) or nil end
  while true do
    table.sort(heads, function(a, b) return a.rank < b.rank end)
    local reserved, chosen = {}, nil
    for position, claim in ipairs(heads) do
      local index = lacking(claim, reserved)
      if not index then
        chosen = table.remove(heads, position)
        break
      elseif claim.charges[index].limit ~= claim.tenant then
        for _, charge in ipairs(claim.charges) do
          if not fits(charge) then reserved[charge.limit] = true end
        end
      end
    end
    if not chosen then return reserved end
    grant(chosen)
    local turn = chosen.tenant == '' and 0 or now()
    local follower = head(chosen.lane, turn)
    if follower then
      redis.call('HSET', lanes, chosen.lane, digits(turn))
      heads[#heads + 1] = follower
    end
  end
end

local function rescue(claim, patience, reserved)
  local charge = claim.charges[lacking(claim, reserved) or 1]
  local stalled = now() - math.max(count('e' .. charge.limit), claim.since)
  if stalled >= patience * 2 ^ math.min(count('r' .. charge.limit), 16) then
    stamp(charge.limit)
    add('r' .. charge.limit, 1)
    claim.passed = charge.limit
    grant(claim)
  end
end

local function forget(jvm)
  if redis.call('HDEL', claims, jvm) == 1 then
    for _, id in ipairs(redis.call('HKEYS', claims)) do
      if string.sub(id, 1, #jvm + 1) == jvm .. '/' then remove(load(id)) end
    end
  end
  redis.call('ZREM', jvms, jvm)
  redis.call('PUBLISH', channels .. 'all', '')
end

local function argument()
  position = position + 1
  return ARGV[position]
end

local function rebuild()
  redis.call('DEL', counts, lanes, waiting)
  for _, id in ipairs(redis.call('HKEYS', claims)) do
    local claim = string.find(id, '/') and load(id)
    if not claim then
      redis.call('ZADD', jvms, 'NX', digits(now() + lease / 2), id)
    elseif claim.place then
      list(claim)
    else
      take(claim)
      for _, charge in ipairs(claim.charges) do stamp(charge.limit) end
      if claim.passed then add('r' .. claim.passed, 1) end
    end
  end
  -- The empty field keeps the hash while nothing is counted, and shows that it is not a new one.
  redis.call('HSET', counts, '', 0)
  keep(jvms)
  keep(counts)
end

-- If claims is lost, no session is known any more, and all JVMs join again.
if mode ~= 'join' and redis.call('HGET', claims, me) ~= session then return false end
if mode == 'join' and redis.call('EXISTS', claims) == 0 then redis.call('DEL', jvms) end

-- Redis deletes lanes and waiting when they are empty, so only a waiter shows the loss of both.
local oldest = mode == 'beat' and load(me .. '/' .. ARGV[8])
if redis.call('EXISTS', lanes, waiting) == 1
    or redis.call('EXISTS', jvms) + redis.call('HEXISTS', counts, '') < 2
    or (oldest and oldest.place and not (redis.call('ZSCORE', waiting, oldest.place)
      and redis.call('HGET', lanes, oldest.lane))) then
  rebuild()
end
-- The message of its grant may have been lost.
if oldest and not oldest.place then answer(oldest.id, oldest.passed and -1 or 0, 0) end

if mode == 'join' then
  forget(me)
  redis.call('HSET', claims, me, session)
end

if mode == 'leave' then
  forget(me)
elseif renews then
  -- The others count a JVM as back once its lease ends after their first. A join's must not, since
  -- until the JVM has the answer it starts statements on its share.
  redis.call('ZADD', jvms, digits(now() + (mode == 'join' and lease / 2 or lease)), me)
  for _, lapsed in ipairs(redis.call('ZRANGEBYSCORE', jvms, 0, digits(now()))) do forget(lapsed) end
  for i = 1, 5 do keep(KEYS[i]) end
  redis.call('PUBLISH', channels .. me, '')
end

local asked, stalled = {}, {}
local contended = redis.call('EXISTS', lanes) == 1
while position < #ARGV do
  local verb = argument()
  local id = me .. '/' .. argument()
  local old = verb ~= 'ask' and load(id)
  if verb == 'rescue' then
    stalled[id] = tonumber(argument())
  elseif verb == 'drop' then
    if old then remove(old, true) end
  else
    local claim = parse(id, {unpack(ARGV, position + 1, position + 4 + 4 * ARGV[position + 4])})
    position = position + #claim.words
    if old then remove(old) end
    if verb == 'hold' then
      take(claim)
    elseif not contended and not lacking(claim, {}) then
      take(claim)
      answer(id, 0, 0)
    else
      enqueue(claim)
      contended = true
      asked[#asked + 1] = id
    end
  end
end

local reserved = contended and grantAll() or {}
for id, patience in pairs(stalled) do
  local claim = load(id)
  if claim and claim.place then rescue(claim, patience, reserved) end
end
for _, id in ipairs(asked) do
  local claim = load(id)
  if claim and claim.place then
    local index = lacking(claim, reserved) or 1
    answer(id, index, count('u' .. claim.charges[index].limit))
  end
end

if not renews then return {answers} end
local version = redis.call('HGET', settings, 'version') or '0'
local newer = tonumber(version) > tonumber(ARGV[6]) and redis.call('HGET', settings, 'text') or ''
local firstLease = mode == 'join' and digits(now() + lease) or ARGV[7]
return {answers, redis.call('ZCARD', jvms), redis.call('HGETALL', counts), version, newer,
  firstLease, redis.call('ZCOUNT', jvms, firstLease, '+inf')}
