-- Requests, their records and their due times. store.py says what each step promises.

local FINISHED = 'plystorm:finished'      -- finished requests, oldest first
local EXPANSIONS = 'plystorm:expansions'  -- batches of full-tree positions
local UNKNOWN, OPEN, CLOSED, TAKEN, NEW = 0, 1, 2, 3, 4
local ANY_VERSION = -1

-- A delivery is a field `to:ID`, whose address is emptied once it is published.
local function unpublished(fields)
  local found = {}
  for at = 1, #fields, 2 do
    if string.sub(fields[at], 1, 3) == 'to:' and fields[at + 1] ~= '' then
      found[#found + 1] = { string.sub(fields[at], 4), fields[at + 1] }
    end
  end
  return found
end

local function write_record(key, name, fields)
  local record = record_key(key, name)
  call('DEL', record)
  call('HSET', record, unpack(fields))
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

local function admit(now, review, key, question, timing, delivery, address, root, jobs, due)
  local request = record_key(key, 'request')
  local field = 'to:' .. delivery
  local asked, reply, known = unpack(call('HMGET', request, 'question', 'reply', field))
  if not asked then
    call('HSET', request, 'format', format, 'question', question, 'timing', timing,
      'version', '0', field, address)
    call('EXPIRE', request, live_seconds)
    write_record(key, 'root', root)
    if next(jobs) then offer(key, jobs) end
    set_due(key, due, now)
    if call('DEL', record_key(key, 'cancel')) == 1 then flag(key, 'stopped', 'cancelled', now) end
    return { NEW, '' }
  end
  if asked ~= question then
    call('HSET', request, field, '')
    return { TAKEN, '' }
  end
  if known == '' then return { CLOSED, '' } end
  call('HSET', request, field, address)
  if not reply then return { OPEN, '' } end
  call('ZREM', FINISHED, key)
  call('EXPIRE', request, live_seconds)
  set_due(key, review, now)
  return { CLOSED, reply }
end

function steps.admit(admissions, now, review)
  local standings = {}
  for at, admission in ipairs(admissions) do
    standings[at] = admit(now, review, unpack(admission))
  end
  return standings
end

function steps.cancel(key, now)
  if not flag(key, 'stopped', 'cancelled', now) then
    call('SET', record_key(key, 'cancel'), '1', 'EX', keep_seconds)
  end
end

function steps.stop(key, reason, now) flag(key, 'stopped', reason, now) end

local function commit(now, key, question, version, state, records, jobs, expansions, due, reply)
  local request = record_key(key, 'request')
  local asked, stored, closed, stopped =
    unpack(call('HMGET', request, 'question', 'version', 'reply', 'stopped'))
  if version == ANY_VERSION then version = tonumber(stored) end
  if closed or asked ~= question or tonumber(stored) ~= version or stopped and reply == '' then
    return false
  end
  if reply == '' then
    call('HSET', request, 'version', version + 1, 'state', state)
    call('HDEL', request, 'lost')
    touch(request, record_key(key, 'root'))
  end
  for name, fields in pairs(records) do write_record(key, name, fields) end
  offer(key, jobs)
  for _, batch in ipairs(expansions) do
    call('RPUSH', EXPANSIONS, batch)
    touch(EXPANSIONS)
    wake = true
  end
  set_due(key, due, now)
  local deliveries = unpublished(call('HGETALL', request))
  if reply ~= '' then call('HSET', request, 'version', version + 1, 'reply', reply) end
  return deliveries
end

function steps.commit(updates, now)
  local outcomes = {}
  for at, update in ipairs(updates) do outcomes[at] = commit(now, unpack(update)) end
  return outcomes
end

function steps.mark_published(deliveries, now)
  for _, each in ipairs(deliveries) do
    local key, field = each[1], 'to:' .. each[2]
    local request = record_key(key, 'request')
    if call('HEXISTS', request, 'reply') == 1 and call('HEXISTS', request, field) == 1 then
      call('HSET', request, field, '')
      if not unpublished(call('HGETALL', request))[1] then
        call('ZREM', DUE, key)
        call('ZADD', FINISHED, now, key)
        touch(FINISHED)
        expire_request(key, keep_seconds)
      end
    end
  end
end

function steps.standings(deliveries)
  local standings = {}
  for at, each in ipairs(deliveries) do
    local address = call('HGET', record_key(each[1], 'request'), 'to:' .. each[2])
    standings[at] = not address and UNKNOWN or address == '' and CLOSED or OPEN
  end
  return standings
end

function steps.poll(now, review, most_reviews, most_expansions)
  reclaim(now)
  local reviews = {}
  for _, key in ipairs(call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, most_reviews)) do
    local version = call('HGET', record_key(key, 'request'), 'version')
    if version then
      call('ZADD', DUE, review, key)
      touch(DUE, record_key(key, 'request'))
      touch(record_key(key, 'root'))
      if version ~= '0' or not queued(key) then reviews[#reviews + 1] = key end
    else
      call('ZREM', DUE, key)
      offer(key, {})
    end
  end
  local batches = most_expansions > 0 and call('LPOP', EXPANSIONS, most_expansions) or {}
  local next_due = call('ZRANGE', DUE, 0, 0, 'WITHSCORES')[2] or 'inf'
  touch(COUNTS)
  wake = false
  return { reviews, batches, waiting_jobs(), next_due }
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
  local waiting = {}
  for lane = 0, LAST_LANE do waiting[lane + 1] = call('ZCARD', lane_key(lane)) end
  return { call('HGETALL', COUNTS), call('ZCARD', DUE), waiting, call('ZCARD', LEASES) }
end

return run()
