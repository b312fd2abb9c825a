local lattice = require("drumlin.lattice")
local mask = require("drumlin.mask")
local objects = require("drumlin.objects")
local param = require("drumlin.param")
local scene = require("drumlin.scene")
local sculpt = require("drumlin.sculpt")

return {
  label = "Fit to reference",
  icon = "magnet",
  doc = "Moves the ground onto a reference mesh. Ground that misses it stays.",
  overlay = sculpt.mask_overlay,
  params = sculpt.params({
    param.object("reference", { doc = "Otherwise the last one" }),
    param.choice("onto", {
      choices = { "top", "bottom", "nearest" },
      doc = "Its top or bottom from above, or whatever is nearest along the ground's normal",
    }),
    param.length("reach", { default = 20, min = 0.001, when = { onto = "nearest" } }),
    param.length("offset", { doc = "How far above it the ground ends" }),
  }),

  ---@param terrain Terrain
  ---@param p { reference: string, onto: string, reach: number, offset: number, mask: Mask }
  run = function(terrain, p)
    local object = objects.named(terrain, p.reference, "reference")
    local mesh = objects.node(object) or scene.group({})
    local ends = scene.reach(mesh, { { 0, 0, 1 }, { 0, 0, -1 } })
      or refuse(("the file of '%s' is missing: add it again under that name"):format(object.name))
    local points = lattice.of(terrain, sculpt.ground(terrain))

    --- How far up, or along the normal, the mesh is met by rays that go one way along that.
    ---@param way number
    ---@return fun(point: integer): number?
    local function look(way)
      local start = way < 0 and ends[1] + 1 or -ends[2] - 1
      local distance = scene.cast(mesh, points.count, function(point)
        local x, y, z = points:position(point)
        local nx, ny, nz = points:normal(point)
        if p.onto == "nearest" then
          return x, y, z, way * nx, way * ny, way * nz
        end
        return x, y, start, 0, 0, way
      end)
      return function(point)
        local found, _, _, z = distance(point), points:position(point)
        if p.onto == "nearest" then
          return found and found <= p.reach and way * found or nil
        end
        return found and start + way * found - z
      end
    end

    local down, up = p.onto ~= "bottom" and look(-1), p.onto ~= "top" and look(1)
    local weight_of, met = mask.on(points, p.mask), 0
    local touched, furthest = points:push(function(point)
      local below, above = down and down(point), up and up(point)
      local gap = below and above and (above < -below and above or below) or below or above
      if gap then
        local move, nx, ny, nz = (gap + p.offset) * weight_of(point), points:normal(point)
        met = met + 1
        if p.onto == "nearest" then
          return move * nx, move * ny, move * nz
        end
        return 0, 0, move
      end
    end)
    if met == 0 then
      refuse(
        ("no ground is %s '%s'"):format(
          p.onto == "nearest" and "within reach of" or "above or below",
          object.name
        )
      )
    end
    sculpt.fit(terrain, p, touched, furthest)
  end,
}
