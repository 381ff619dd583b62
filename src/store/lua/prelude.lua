-- What every step shares. The script is this file, frontier.lua, entries.lua and requests.lua.

local call = redis.call
local steps = {}
local step, format, keep_seconds, live_seconds, slots, lane_count, deployment, counts, arguments =
  unpack(cmsgpack.unpack(ARGV[1]))

-- Every key expires. Live ones are renewed long before that, whenever their request is due.
live_seconds, format = tostring(live_seconds), tostring(format)
local touched = {}
local wake = false  -- whether FrontierSpout has something new to look at

local function touch(first, second)
  touched[first] = true
  if second then touched[second] = true end
end

local function record_key(key, name) return 'plystorm:{' .. key .. '}:' .. name end

local DUE = 'plystorm:due'  -- unfinished requests, by the time at which each is next due
local due_times = {}        -- what this step adds to it
local soonest = math.huge   -- of those that fall within a second

local COUNTS = 'plystorm:counts'  -- for the metrics

local function count(name, amount)
  call('HINCRBY', COUNTS, name, amount)
  touch(COUNTS)
end

-- A call costs far more than an argument, but Lua's stack takes only some thousands of those.
-- So `unpack` is only for lists of a fixed length, and any other goes through here.
local function call_for_all(command, key, values)
  for at = 1, #values, 2000 do
    call(command, key, unpack(values, at, math.min(at + 1999, #values)))
  end
end

local function update_set(command, key, values)
  call_for_all(command, key, values)
  if values[1] then touch(key) end
end

local function set_due(key, due, now)
  due_times[#due_times + 1] = due
  due_times[#due_times + 1] = key
  if due < now + 1 then soonest = math.min(soonest, due) end
end

local function next_due() return call('ZRANGE', DUE, 0, 0, 'WITHSCORES')[2] or 'inf' end

-- Tells an open request's coordinator something: its cached tree is out of date, and it is due.
local function flag(key, name, value, now)
  local request = record_key(key, 'request')
  local fingerprint, reply = unpack(call('HMGET', request, 'question', 'reply'))
  if fingerprint and not reply and call('HSETNX', request, name, value) == 1 then
    call('HINCRBY', request, 'version', 1)
    call('ZADD', DUE, now, key)
    touch(DUE)
    wake = true
  end
  return fingerprint
end

local function run()
  local result = steps[step](unpack(arguments))
  -- FrontierSpout waits for the next due time, so only an earlier one is news to it.
  if soonest < math.huge and soonest < tonumber(next_due()) then wake = true end
  update_set('ZADD', DUE, due_times)
  for name, amount in pairs(counts) do count(name, amount) end
  for key in pairs(touched) do call('EXPIRE', key, live_seconds) end
  if wake then call('PUBLISH', 'plystorm:wake', '') end
  return result
end
