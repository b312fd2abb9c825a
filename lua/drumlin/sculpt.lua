--- What every op that works on the lattice shares: its last params, its fit, and its overlays.

local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local param = require("drumlin.param")
local refine = require("drumlin.refine")
local selection = require("drumlin.selection")

local sculpt = {}

-- A tint over more patches would take longer to draw than the ground.
local MOST_TINTED = 30000

---@class SculptParams
---@field mask? Mask
---@field refine? boolean
---@field tolerance? number

--- An op's own params, followed by `mask`, `refine` and `tolerance`.
---@param own Param[]
---@param defaults? table<string, any> for `refine` and `tolerance`
---@return Param[]
function sculpt.params(own, defaults)
  defaults = defaults or {}
  local shared = {
    param.mask("mask", { doc = "Where it acts, and how strongly" }),
    param.toggle(
      "refine",
      { default = defaults.refine, doc = "Split the patches that cannot hold the result" }
    ),
    param.length("tolerance", {
      default = defaults.tolerance or 0.1,
      min = 0.001,
      doc = "How far the patches may miss, once refined",
    }),
  }
  return table.move(shared, 1, #shared, #own + 1, table.clone(own))
end

--- The selected patches or, if nothing is selected, all that can be edited.
---@param terrain Terrain
---@return integer[]
function sculpt.ground(terrain)
  local patches = #terrain:selected() > 0 and selection.needed(terrain, "patch")
    or terrain:editable("patch", terrain:all("patch"))
  return #patches > 0 and patches or refuse("there is no ground that can be edited")
end

--- Fits the patches to the ghost, and refines them or offers to.
---@param terrain Terrain
---@param p SculptParams
---@param touched integer[] as `Lattice:push` returns them
---@param furthest number likewise
function sculpt.fit(terrain, p, touched, furthest)
  if #touched == 0 then
    return
  end
  local fitted, unknowns = terrain:fit_solve(touched)
  if p.refine then
    refine.report(terrain, refine.run(terrain, fitted, { tolerance = p.tolerance or 0.1 }))
    return
  elseif unknowns == 0 then
    refuse("every control there is locked, so nothing can follow", "patch", touched[1])
  end
  local worst = terrain:residuals(fitted).worst
  local tolerance = math.min(p.tolerance or 0.1, math.max(furthest / 2, 0.02))
  if worst <= tolerance then
    report(("The fit is within %.3g m."):format(worst))
  else
    report(("The patches are too large for all of the detail, and miss it by up to %.3g m."):format(worst))
    offer("refine", { tolerance = tolerance })
  end
end

--- Moves the ghost at each lattice point of `sculpt.ground` by the three numbers that `move` returns
--- for its position and normal, times the mask. Then it fits.
---@param terrain Terrain
---@param p SculptParams
---@param move fun(x: number, y: number, z: number, nx: number, ny: number, nz: number): number?, number?, number?
function sculpt.displace(terrain, p, move)
  local points = lattice.of(terrain, sculpt.ground(terrain))
  local weight_of = mask.on(points, p.mask)
  sculpt.fit(
    terrain,
    p,
    points:push(function(point)
      if point % 16384 == 0 then
        progress(0.7 * point / points.count)
      end
      local weight = weight_of(point)
      if weight > 0 then
        local x, y, z = points:position(point)
        local dx, dy, dz = move(x, y, z, points:normal(point))
        if type(dx) == "number" and type(dy) == "number" and type(dz) == "number" then
          return weight * dx, weight * dy, weight * dz
        end
        return dx, dy, dz
      end
    end)
  )
end

---@param terrain Terrain
---@param patches integer[]
---@param color number[]
---@param weigher fun(points: Lattice): fun(point: integer): number
---@return Overlay
function sculpt.tint(terrain, patches, color, weigher)
  if #patches == 0 or #patches > MOST_TINTED then
    return {}
  end
  local points = lattice.of(terrain, patches)
  return { { lattice = points.points, weights = points:numbers(weigher(points)), color = color } }
end

--- Red where the patches miss the ghost by about the tolerance or more, and the redder the worse.
---@param terrain Terrain
---@param p { tolerance: number }
---@return Overlay
function sculpt.residual_overlay(terrain, p)
  local residuals, missing = terrain:residuals(), {}
  for index, patch in ipairs(residuals.patches) do
    missing[#missing + 1] = residuals.misses[index] > p.tolerance / 2 and patch or nil
  end
  return sculpt.tint(terrain, missing, { 255, 25, 25 }, function(points)
    return function(point)
      local x, y, z = points:position(point)
      local gx, gy, gz = points:ground(point)
      local miss = math.sqrt((x - gx) ^ 2 + (y - gy) ^ 2 + (z - gz) ^ 2)
      return math.clamp(2 * miss / p.tolerance - 1, 0, 1) * (0.25 + 0.75 * miss / residuals.worst)
    end
  end)
end

sculpt.MASK_COLOR = { 51, 153, 255 }

--- Blue where the mask lets an op act.
---@param terrain Terrain
---@param p SculptParams
---@param patches? integer[] else `sculpt.ground`
---@return Overlay
function sculpt.mask_overlay(terrain, p, patches)
  return sculpt.tint(
    terrain,
    p.mask == "" and {} or patches or sculpt.ground(terrain),
    sculpt.MASK_COLOR,
    function(points)
      return mask.on(points, p.mask)
    end
  )
end

return sculpt
