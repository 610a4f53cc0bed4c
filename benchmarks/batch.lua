-- For wrk: batches of 100 decisions, over 100,000 tenants. Decisions a second are wrk's requests a second times 100.
local batches, turn = {}, 0

function init()
  for b = 1, 1000 do
    local requests = {}
    for r = 1, 100 do
      requests[r] = string.format('{"tenant_id":"tenant-%d"}', math.random(100000))
    end
    batches[b] = wrk.format("POST", "/v1/decisions/batch", nil, '{"requests":[' .. table.concat(requests, ",") .. "]}")
  end
end

function request()
  turn = turn % #batches + 1
  return batches[turn]
end
