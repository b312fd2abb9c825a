--- Random spanning trees, each with its own grain. Each function opens links of the nodes that can be
--- reached from one, until there is exactly one way between any two.

local spanning = {}

--- `open` is told each link once, as a node and the number of one of its links.
---@alias Carver fun(links: (fun(node: integer): integer[]), nodes: integer[], open: fun(node: integer, link: integer))

--- Long winding passages.
---@type Carver
function spanning.dfs(links, nodes, open)
  local stack, is_in = { nodes[1] }, { [nodes[1]] = true }
  while #stack > 0 do
    local node, free = stack[#stack], {}
    for link, other in ipairs(links(node)) do
      free[#free + 1] = not is_in[other] and link or nil
    end
    if #free == 0 then
      stack[#stack] = nil
    else
      local link = free[math.random(#free)]
      open(node, link)
      stack[#stack + 1], is_in[links(node)[link]] = links(node)[link], true
    end
  end
end

--- Takes a random entry out of a list.
---@generic T
---@param list T[]
---@return T
local function draw(list)
  local index = math.random(#list)
  local drawn = list[index]
  list[index] = list[#list]
  list[#list] = nil
  return drawn
end

--- Many short dead ends, all over.
---@type Carver
function spanning.kruskal(links, nodes, open)
  local waiting, parents = {}, {}
  ---@param node integer
  ---@return integer
  local function root(node)
    while parents[node] do
      parents[node] = parents[parents[node]] or parents[node]
      node = parents[node]
    end
    return node
  end
  for _, node in ipairs(nodes) do
    for link, other in ipairs(links(node)) do
      waiting[#waiting + 1] = node < other and { node, link } or nil
    end
  end
  while #waiting > 0 do
    local node, link = table.unpack(draw(waiting))
    local ours, theirs = root(node), root(links(node)[link])
    if ours ~= theirs then
      parents[ours] = theirs
      open(node, link)
    end
  end
end

--- Passages that fan out from the start.
---@type Carver
function spanning.prim(links, nodes, open)
  local waiting, is_in = {}, {}
  ---@param node integer
  local function take(node)
    is_in[node] = true
    for link in ipairs(links(node)) do
      waiting[#waiting + 1] = { node, link }
    end
  end
  take(nodes[1])
  while #waiting > 0 do
    local node, link = table.unpack(draw(waiting))
    if not is_in[links(node)[link]] then
      open(node, link)
      take(links(node)[link])
    end
  end
end

--- No grain at all: every tree is as likely as any other.
---@type Carver
function spanning.wilson(links, nodes, open)
  local is_in, last_taken = { [nodes[1]] = true }, {}
  for _, start in ipairs(nodes) do
    local node = start
    -- Keeping only the last way out of each node erases the loops of the walk.
    while not is_in[node] do
      last_taken[node] = math.random(#links(node))
      node = links(node)[last_taken[node]]
    end
    node = start
    while not is_in[node] do
      open(node, last_taken[node])
      is_in[node], node = true, links(node)[last_taken[node]]
    end
  end
end

return spanning
