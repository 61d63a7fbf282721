-- extract.lua KERNELS FOLDER NAME...
-- Writes FOLDER/NAME.lua for each kernel. With a table for each, an edit to one kernel rebuilds one shader.
local file, folder = arg[1], arg[2]

local function stop(message, ...)
    io.stderr:write(file, ": ", message:format(...), "\n")
    os.exit(1)
end

local kernels, current, number = {}, nil, 0
for line in io.lines(file) do
    number = number + 1
    local words = {}
    for word in line:gsub("^\xEF\xBB\xBF", ""):gsub("#.*", ""):gmatch("%S+") do
        words[#words + 1] = word
    end
    if words[1] == "kernel" then
        if #words ~= 3 or not tonumber(words[3]) or kernels[words[2]] then
            stop('line %d is not "kernel NAME BIAS" with a new name', number)
        end
        current = { bias = tonumber(words[3]) }
        kernels[words[2]] = current
    elseif #words > 0 then
        for i, word in ipairs(words) do
            words[i] = current and tonumber(word) or stop("line %d has %s, which is not a kernel's weight", number, word)
        end
        current[#current + 1] = words
    end
end

for _, name in ipairs({ table.unpack(arg, 3) }) do
    local kernel = kernels[name] or stop("there is no kernel %s", name)
    if #kernel % 2 == 0 or #kernel > 15 then
        stop("the kernel %s has %d rows, and needs an odd number up to 15", name, #kernel)
    end
    local out = assert(io.open(("%s/%s.lua"):format(folder, name), "wb"))
    assert(out:write(("return {\n    bias = %.9g,\n"):format(kernel.bias)))
    for _, row in ipairs(kernel) do
        if #row ~= #kernel then
            stop("the kernel %s is not square", name)
        end
        assert(out:write("    { ", table.concat(row, ", "), " },\n"))
    end
    assert(out:write("}\n"))
    assert(out:close())
end
