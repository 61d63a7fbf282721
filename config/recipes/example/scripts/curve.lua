-- curve.lua CURVE TABLE
-- Writes 256 bytes: the curve through the given points, for each value of a channel.
local points = {}
for line in io.lines(arg[1]) do
    local from, to = line:gsub("^\xEF\xBB\xBF", ""):gsub("#.*", ""):match("^%s*(%S*)%s*(.-)%s*$")
    if from ~= "" then
        from, to = tonumber(from), tonumber(to)
        assert(from and to and to >= 0 and to <= 1, "this is not a point from 0 to 1: " .. line)
        assert(#points == 0 or from > points[#points].from, "this point is out of order: " .. line)
        points[#points + 1] = { from = from, to = to }
    end
end
assert(#points >= 2 and points[1].from == 0 and points[#points].from == 1, "the curve must run from 0 to 1")

local out, next_point = assert(io.open(arg[2], "wb")), 2
for value = 0, 255 do
    while points[next_point].from < value / 255 do
        next_point = next_point + 1
    end
    local a, b = points[next_point - 1], points[next_point]
    local level = a.to + (b.to - a.to) * (value / 255 - a.from) / (b.from - a.from)
    assert(out:write(string.char(math.floor(level * 255 + 0.5))))
end
assert(out:close())
