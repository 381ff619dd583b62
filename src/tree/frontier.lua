-- The jobs that are wanted, and the slots that hold them. store.py says what each step promises.

local JOBS = 'plystorm:frontier:jobs'        -- job -> its entry, packed
local RANKS = 'plystorm:frontier:ranks'      -- every job, by rank
local HOLDERS = 'plystorm:frontier:holders'  -- job -> slot
local HELD = 'plystorm:frontier:held'        -- slot -> job, which may have been withdrawn since
local LEASES = 'plystorm:frontier:leases'    -- slots, by the expiry of their leases
local CALLED = 'plystorm:frontier:called'    -- slots that have not yet taken up their leases
local DEADLINE_LANE, LAST_LANE = 0, 4

local function lane_key(lane) return 'plystorm:frontier:lane:' .. lane end

local function entry_of(job)
  local packed = job and call('HGET', JOBS, job)
  if not packed then return nil end
  local lane, priority, gives_way_below, rank, payload = unpack(cmsgpack.unpack(packed))
  return {
    lane = lane, priority = priority, gives_way_below = gives_way_below, rank = rank,
    payload = payload,
  }
end

local function held_by(slot)
  local job = call('HGET', HELD, slot)
  return job and tonumber(call('HGET', HOLDERS, job)) == slot and job or nil
end

local function any_slot_free() return call('ZCARD', LEASES) < slots end

local function enqueue(job, entry)
  call('ZADD', lane_key(entry.lane), entry.priority, job)
  touch(lane_key(entry.lane))
end

local function assign(job, slot)
  call('HSET', HOLDERS, job, slot)
  call('HSET', HELD, slot, job)
  touch(HOLDERS, HELD)
end

local function withdraw(job)
  local entry = entry_of(job)
  if not entry then return end
  call('HDEL', JOBS, job)
  call('ZREM', RANKS, job)
  call('ZREM', lane_key(entry.lane), job)
  call('HDEL', HOLDERS, job)
end

local function release(slot)
  local job = held_by(slot)
  call('HDEL', HELD, slot)
  call('ZREM', LEASES, slot)
  call('SREM', CALLED, slot)
  local entry = entry_of(job)
  if entry then
    call('HDEL', HOLDERS, job)
    enqueue(job, entry)
  end
  return job
end

local function put(job, fields)
  local slot, heir = tonumber(call('HGET', HOLDERS, job)), fields[6]
  withdraw(job)
  call('HSET', JOBS, job, cmsgpack.pack(fields))
  call('ZADD', RANKS, fields[4], job)
  touch(JOBS, RANKS)
  if not slot and heir >= 0 and call('ZSCORE', LEASES, heir) and not held_by(heir) then
    slot = heir
  end
  if slot then
    assign(job, slot)
  else
    enqueue(job, { lane = fields[1], priority = fields[2] })
    wake = wake or any_slot_free()
  end
end

-- Makes these a request's only jobs. One that maps to false stays as it is.
local function offer(key, jobs)
  local wanted = record_key(key, 'jobs')
  for _, job in ipairs(call('SMEMBERS', wanted)) do
    if jobs[job] == nil then
      withdraw(job)
      call('SREM', wanted, job)
    end
  end
  for job, fields in pairs(jobs) do
    if fields then
      put(job, fields)
      call('SADD', wanted, job)
      touch(wanted)
    end
  end
end

local function choose(held, lanes)
  local mine = entry_of(held)
  for _, lane in ipairs(lanes) do
    local first = call('ZRANGE', lane_key(lane), 0, 0, 'WITHSCORES')
    if mine and mine.lane == lane
        and (not first[1] or tonumber(first[2]) >= mine.gives_way_below) then
      return held, mine
    end
    while first[1] do
      local entry = entry_of(first[1])
      if entry then return first[1], entry end
      call('ZREM', lane_key(lane), first[1])  -- its entry has expired
      first = call('ZRANGE', lane_key(lane), 0, 0, 'WITHSCORES')
    end
  end
end

local function waiting_jobs()
  local waiting = 0
  for lane = 0, LAST_LANE do waiting = waiting + call('ZCARD', lane_key(lane)) end
  return waiting
end

-- Whether a job of the request waits for a slot, with no deadline. If so, its keys are renewed.
local function queued(key)
  local wanted = record_key(key, 'jobs')
  local job = call('SRANDMEMBER', wanted)
  local entry = entry_of(job)
  if not entry or entry.lane == DEADLINE_LANE or call('HEXISTS', HOLDERS, job) == 1 then
    return false
  end
  touch(wanted, lane_key(entry.lane))
  touch(JOBS, RANKS)
  return true
end

-- The job may be what killed its slot, so it is for the master to offer it again.
local function lose(slot, now)
  local job = held_by(slot)
  if job and call('SISMEMBER', CALLED, slot) == 0 then
    withdraw(job)
    flag(string.match(job, '^{(.-)}'), 'lost', '1', now)
    count('lost_jobs', 1)
  end
  release(slot)
end

local function reclaim(now)
  for _, slot in ipairs(call('ZRANGEBYSCORE', LEASES, '-inf', now)) do
    lose(tonumber(slot), now)
  end
end

function steps.lease(slot, lanes, holding, done, now, expiry)
  if holding == '' and call('SREM', CALLED, slot) == 0 then lose(slot, now) end
  if done and tonumber(call('HGET', HOLDERS, holding)) == slot then withdraw(holding) end
  local held = held_by(slot)
  local job, entry = choose(held, lanes)
  if job ~= held or not job then
    -- With no lanes the slot is leaving, and must be called again for whatever waits.
    if release(slot) or not lanes[1] then wake = true end
    if not job then return false end
    call('ZREM', lane_key(entry.lane), job)
    assign(job, slot)
  end
  call('ZADD', LEASES, expiry, slot)
  touch(LEASES)
  return {
    job,
    (job == holding and not done) and '' or entry.payload,
    entry.lane,
    call('ZCOUNT', RANKS, entry.rank / 2, '+inf'),
    call('ZCARD', lane_key(DEADLINE_LANE)),
  }
end

function steps.reserve(slot, lanes, now, expiry)
  if call('ZSCORE', LEASES, slot) or not steps.lease(slot, lanes, '', false, now, expiry) then
    return 0
  end
  call('SADD', CALLED, slot)
  touch(CALLED)
  return 1
end
