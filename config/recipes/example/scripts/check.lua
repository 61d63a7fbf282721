-- check.lua FOLDER PACK GROUP_SIZE NAME...
-- Fails unless the pack has every filter and no other, each a compute shader of that size and equal to its own file.
local folder, group_size, names = arg[1], tonumber(arg[3]), { table.unpack(arg, 4) }
local pack = assert(io.open(arg[2], "rb")):read("a")

local op_execution_mode, local_size = 16, 17

local function group_size_of(module)
    local at = 21
    while at < #module do
        local opcode, words = string.unpack("<I2I2", module, at)
        if opcode == op_execution_mode and string.unpack("<I4", module, at + 8) == local_size then
            return (string.unpack("<I4", module, at + 12))
        end
        at = at + 4 * math.max(words, 1)
    end
end

local magic, count = string.unpack("<c4I4", pack)
assert(magic == "FLTR" and count == #names, "the pack does not have one shader for each filter")
for i, name in ipairs(names) do
    local packed_name, offset, size = string.unpack("<c24I4I4", pack, 9 + 32 * (i - 1))
    local module = pack:sub(offset + 1, offset + size)
    assert(packed_name:gsub("\0", "") == name, name .. " is not in the pack")
    assert(module == assert(io.open(("%s/%s.spv"):format(folder, name), "rb")):read("a"), name .. " differs in the pack")
    assert(string.unpack("<I4", module) == 0x07230203, name .. " is not SPIR-V")
    assert(group_size_of(module) == group_size, name .. " is not a compute shader with the group size " .. group_size)
end
print(("All %d filters are there."):format(count))
