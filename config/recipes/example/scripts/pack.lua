-- pack.lua FOLDER PACK NAME...
-- A pack is "FLTR" and a count; then a name of 24 bytes, an offset and a size for each shader; then the shaders.
-- Numbers have 32 bits, the low byte first.
local folder, names = arg[1], { table.unpack(arg, 3) }

local index, modules = { string.pack("<c4I4", "FLTR", #names) }, {}
local offset = 8 + 32 * #names
for i, name in ipairs(names) do
    modules[i] = assert(io.open(("%s/%s.spv"):format(folder, name), "rb")):read("a")
    index[i + 1] = string.pack("<c24I4I4", name, offset, #modules[i])
    offset = offset + #modules[i]
end

local out = assert(io.open(arg[2], "wb"))
assert(out:write(table.concat(index), table.concat(modules)))
assert(out:close())
