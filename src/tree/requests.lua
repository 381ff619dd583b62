-- Requests, their records and their due times. store.py says what each step promises.

local FINISHED = 'plystorm:finished'      -- finished requests, oldest first
local EXPANSIONS = 'plystorm:expansions'  -- batches of full-tree positions
local UNKNOWN, OPEN, CLOSED, TAKEN, NEW = 0, 1, 2, 3, 4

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
    if call('DEL', record_key(key, 'cancel')) == 1 then flag(key, 'cancelled', now) end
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
  if not flag(key, 'cancelled', now) then
    call('SET', record_key(key, 'cancel'), '1', 'EX', keep_seconds)
  end
end

local function commit(now, key, question, version, state, records, jobs, expansions, due, reply)
  local request = record_key(key, 'request')
  local asked, stored, closed = unpack(call('HMGET', request, 'question', 'version', 'reply'))
  if closed or asked ~= question or tonumber(stored) ~= version then return false end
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
    if call('EXISTS', record_key(key, 'request')) == 1 then
      call('ZADD', DUE, review, key)
      reviews[#reviews + 1] = key
    else
      call('ZREM', DUE, key)
      offer(key, {})
    end
  end
  local batches = most_expansions > 0 and call('LPOP', EXPANSIONS, most_expansions) or {}
  local next_due = call('ZRANGE', DUE, 0, 0, 'WITHSCORES')[2] or 'inf'
  wake = false
  return { reviews, batches, waiting_jobs(), next_due }
end

-- Forgets the requests that have expired, and deletes up to so many of the oldest finished ones.
function steps.evict(now, count)
  call('ZREMRANGEBYSCORE', FINISHED, '-inf', now - keep_seconds)
  if count == 0 then return 0 end
  local oldest = call('ZPOPMIN', FINISHED, count)
  for at = 1, #oldest, 2 do expire_request(oldest[at], 0) end
  return #oldest / 2
end

return run()
