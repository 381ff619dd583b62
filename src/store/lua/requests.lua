-- Requests, their records and their due times. contract.py says what each step promises.
-- A request's fingerprint is stored in the field `question`.

local FINISHED = 'plystorm:finished'      -- finished requests, oldest first
local EXPANSIONS = 'plystorm:expansions'  -- batches of full-tree positions
local CANCELS = 'plystorm:cancels'        -- cancels that came before their requests
local MOST_CANCELS = 50000                -- of those that are renewed
local UNKNOWN, OPEN, CLOSED, TAKEN, NEW = 0, 1, 2, 3, 4
local ANY_VERSION = -1

-- A request's fields, and its unpublished deliveries. A delivery is a field `to:ID`, whose
-- address is emptied once it is published.
local function read_request(request)
  local flat, fields, unpublished = call('HGETALL', request), {}, {}
  for at = 1, #flat, 2 do
    local name, value = flat[at], flat[at + 1]
    fields[name] = value
    if value ~= '' and string.sub(name, 1, 3) == 'to:' then
      unpublished[#unpublished + 1] = { string.sub(name, 4), value }
    end
  end
  return fields, unpublished
end

local function write_record(key, name, fields)
  local record = record_key(key, name)
  call('DEL', record)
  if not fields[1] then return call('SREM', record_key(key, 'records'), name) end
  call_for_all('HSET', record, fields)
  call('EXPIRE', record, live_seconds)
  if name ~= 'root' then
    call('SADD', record_key(key, 'records'), name)
    touch(record_key(key, 'records'))
  end
end

-- With no time to live, this deletes the request.
local function expire_request(key, seconds)
  local index = record_key(key, 'records')
  local names = call('SMEMBERS', index)
  for _, name in ipairs(names) do call('EXPIRE', record_key(key, name), seconds) end
  if names[1] then call('EXPIRE', index, seconds) end
  call('EXPIRE', record_key(key, 'root'), seconds)
  call('EXPIRE', record_key(key, 'request'), seconds)
end

local function admit(
    now, reconcile_at, key, fingerprint, timing, delivery, address, root, jobs, due, digest)
  local request = record_key(key, 'request')
  local field = 'to:' .. delivery
  local stored, reply, known, stored_digest =
    unpack(call('HMGET', request, 'question', 'reply', field, 'digest'))
  if stored == fingerprint and reply and known ~= '' and (stored_digest or '') ~= digest then
    expire_request(key, 0)
    call('ZREM', FINISHED, key)
    stored = false
  end
  if not stored then
    call('HSET', request, 'format', format, 'question', fingerprint, 'timing', timing,
      'version', '0', 'digest', digest, field, address)
    call('EXPIRE', request, live_seconds)
    call_for_all('HSET', record_key(key, 'root'), root)
    call('EXPIRE', record_key(key, 'root'), live_seconds)
    if next(jobs) then offer(key, jobs) end
    if call('DEL', record_key(key, 'cancel')) == 1 then
      flag(key, 'stopped', 'cancelled', now)
    else
      set_due(key, due, now)
    end
    return { NEW, '' }
  end
  if stored ~= fingerprint then
    call('HSET', request, field, '')
    return { TAKEN, '' }
  end
  if known == '' then return { CLOSED, '' } end
  call('HSET', request, field, address)
  if not reply then return { OPEN, '' } end
  call('ZREM', FINISHED, key)
  touch(request, record_key(key, 'root'))
  set_due(key, reconcile_at, now)
  return { CLOSED, reply }
end

function steps.admit(admissions, now, reconcile_at)
  local statuses = {}
  for at, admission in ipairs(admissions) do
    statuses[at] = admit(now, reconcile_at, unpack(admission))
  end
  return statuses
end

function steps.cancel(key, now)
  if not flag(key, 'stopped', 'cancelled', now) then
    call('SET', record_key(key, 'cancel'), '1', 'EX', keep_seconds)
    call('ZADD', CANCELS, now, key)
    call('ZREMRANGEBYRANK', CANCELS, 0, -MOST_CANCELS - 1)
    touch(CANCELS)
  end
end

function steps.renew_cancels()
  for _, key in ipairs(call('ZRANGE', CANCELS, 0, -1)) do
    local kept = call('EXPIRE', record_key(key, 'cancel'), keep_seconds) == 1
    if not kept then call('ZREM', CANCELS, key) end
  end
  touch(CANCELS)
end

function steps.stop_growth(keys, fewest_records, now)
  for _, key in ipairs(keys) do
    if call('SCARD', record_key(key, 'records')) >= fewest_records then
      flag(key, 'stopped', 'limit', now)
    end
  end
end

local function commit(
    now, key, fingerprint, version, state, records, jobs, expansions, due, reply, digest)
  local request = record_key(key, 'request')
  local stored, unpublished = read_request(request)
  if stored.reply or stored.question ~= fingerprint then return false end
  if version ~= ANY_VERSION and version ~= tonumber(stored.version) then return false end
  if reply ~= '' then
    call('HSET', request, 'version', stored.version + 1, 'reply', reply)
  elseif stored.stopped then
    return false
  else
    call('HSET', request, 'version', stored.version + 1, 'state', state)
    if stored.lost then call('HDEL', request, 'lost') end
    touch(request, record_key(key, 'root'))
  end
  if digest ~= '' then call('HSET', request, 'digest', digest) end
  for name, fields in pairs(records) do write_record(key, name, fields) end
  offer(key, jobs)
  for _, batch in ipairs(expansions) do
    call('RPUSH', EXPANSIONS, batch)
    touch(EXPANSIONS)
    wake = true
  end
  set_due(key, due, now)
  return unpublished
end

function steps.commit(updates, now)
  local outcomes = {}
  for at, update in ipairs(updates) do outcomes[at] = commit(now, unpack(update)) end
  return outcomes
end

function steps.answer(answers, now)
  local earlier, finished = {}, {}
  local finished_at, kept = string.format('%.3f', now), tostring(keep_seconds)
  for at, answer in ipairs(answers) do
    local key, fingerprint, timing, fields, reply = unpack(answer)
    local request, root = record_key(key, 'request'), record_key(key, 'root')
    local stored = call('HMGET', request, 'question', 'reply')
    earlier[at] = (not stored[1] or stored[1] == fingerprint) and (stored[2] or '')
    if stored[1] then
      commit(now, key, fingerprint, ANY_VERSION, '', { root = fields }, {}, {}, now, reply, '')
    else
      call('HSET', request, 'format', format, 'question', fingerprint, 'timing', timing,
        'version', '1', 'reply', reply)
      call_for_all('HSET', root, fields)
      call('EXPIRE', request, kept)
      call('EXPIRE', root, kept)
      finished[#finished + 1] = finished_at
      finished[#finished + 1] = key
    end
  end
  update_set('ZADD', FINISHED, finished)
  return earlier
end

function steps.mark_published(deliveries, now)
  local keys, finished = {}, {}
  local finished_at, kept = string.format('%.3f', now), tostring(keep_seconds)
  for _, each in ipairs(deliveries) do
    local key, field = each[1], 'to:' .. each[2]
    local request = record_key(key, 'request')
    local stored, unpublished = read_request(request)
    if stored.reply and stored[field] then
      call('HSET', request, field, '')
      if #unpublished == (stored[field] == '' and 0 or 1) then
        keys[#keys + 1] = key
        finished[#finished + 1] = finished_at
        finished[#finished + 1] = key
        expire_request(key, kept)
      end
    end
  end
  update_set('ZREM', DUE, keys)
  update_set('ZADD', FINISHED, finished)
end

function steps.statuses(deliveries)
  local statuses = {}
  for at, each in ipairs(deliveries) do
    local address = call('HGET', record_key(each[1], 'request'), 'to:' .. each[2])
    statuses[at] = not address and UNKNOWN or address == '' and CLOSED or OPEN
  end
  return statuses
end

local function waiting_by_lane()
  local waiting, total = {}, 0
  for lane = 0, lane_count - 1 do
    waiting[lane + 1] = call('ZCARD', lane_key(lane))
    total = total + waiting[lane + 1]
  end
  return waiting, total
end

function steps.poll(now, reconcile_at, most_due, most_expansions)
  for _, slot in ipairs(call('ZRANGEBYSCORE', LEASES, '-inf', now)) do lose(tonumber(slot), now) end
  local keys, lanes = {}, {}
  for _, key in ipairs(call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, most_due)) do
    local version = call('HGET', record_key(key, 'request'), 'version')
    if version then
      call('ZADD', DUE, reconcile_at, key)
      touch(DUE, record_key(key, 'request'))
      touch(record_key(key, 'root'))
      keys[#keys + 1] = key
      lanes[#keys] = version == '0' and waiting_lane(key)
    else
      call('ZREM', DUE, key)
      offer(key, {})
    end
  end
  local batches = most_expansions > 0 and call('LPOP', EXPANSIONS, most_expansions) or {}
  local _, waiting = waiting_by_lane()
  touch(COUNTS)
  wake = false
  return { keys, lanes, batches, waiting, next_due(), call('ZCARD', LEASES) }
end

-- Forgets the requests that have expired, and deletes up to so many that finished before a time.
function steps.evict(now, before, most)
  call('ZREMRANGEBYSCORE', FINISHED, '-inf', now - keep_seconds)
  local oldest = call('ZRANGEBYSCORE', FINISHED, '-inf', before, 'LIMIT', 0, most)
  for _, key in ipairs(oldest) do
    expire_request(key, 0)
    call('ZREM', FINISHED, key)
  end
  return #oldest
end

function steps.census()
  local waiting = waiting_by_lane()
  return { call('HGETALL', COUNTS), call('ZCARD', DUE), waiting, call('ZCARD', LEASES) }
end

return run()
