-- Read-only buffers that show a shader's SPIR-V and follow its text.

local M = {}

---@class shaderlens.Listing
---@field source integer The shader's buffer.
---@field buffer integer
---@field optimised boolean
---@field code string[] The last good listing.
---@field in_flight? vim.lsp.Client The client that owes an answer.
---@field outdated boolean Something has changed since that request.

---@class shaderlens.Compilation The result of `shaderlens/compile`.
---@field stale boolean
---@field reason? string
---@field text string

---@type table<integer, shaderlens.Listing> By the shader's buffer.
local listings = {}

local namespace = vim.api.nvim_create_namespace("shaderlens.listing")

---Replaces only the lines that differ, so that the cursor and the view stay where they are.
---@param buffer integer
---@param lines string[]
local function set_lines(buffer, lines)
  local old = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  local shared, head, tail = math.min(#old, #lines), 0, 0
  while head < shared and old[head + 1] == lines[head + 1] do
    head = head + 1
  end
  while head + tail < shared and old[#old - tail] == lines[#lines - tail] do
    tail = tail + 1
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, head, #old - tail, false, vim.list_slice(lines, head + 1, #lines - tail))
  vim.bo[buffer].modifiable = false
end

---@param buffer integer
---@return vim.lsp.Client?
local function client_of(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "shaderlens" })[1]
end

---The server has a listing only while the cursor is in it, where questions are asked. Otherwise each keystroke
---in the shader would send the listing too.
---@param listing shaderlens.Listing
local function share_if_current(listing)
  local attached, client = client_of(listing.buffer), client_of(listing.source)
  local is_current = vim.api.nvim_get_current_buf() == listing.buffer
  if attached and not is_current then
    vim.lsp.buf_detach_client(listing.buffer, attached.id)
  elseif client and is_current and not attached then
    vim.lsp.buf_attach_client(listing.buffer, client.id)
  end
end

---The heading is always one line, so that the code does not jump when it turns stale.
---@param listing shaderlens.Listing
---@param stale_reason? string
local function draw(listing, stale_reason)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(listing.source), ":t")
  local heading = stale_reason and "; STALE: " .. stale_reason:gsub("%s+", " ")
    or ("; %s, %s"):format(name, listing.optimised and "optimised" or "not optimised")
  share_if_current(listing)
  set_lines(listing.buffer, vim.list_extend({ heading }, listing.code))
  vim.api.nvim_buf_clear_namespace(listing.buffer, namespace, 0, -1)
  if stale_reason then
    local mark = vim.api.nvim_buf_set_extmark
    mark(
      listing.buffer,
      namespace,
      0,
      0,
      { end_row = #listing.code + 1, hl_group = "ShaderlensStaleCode", priority = 200 }
    )
    mark(listing.buffer, namespace, 0, 0, { end_col = #heading, hl_group = "ShaderlensStaleHeading", priority = 201 })
  end
end

---The declarations fill the first screen or more, and the code is what changes.
---@param buffer integer
local function scroll_to_code(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      vim.fn.search(" = OpFunction ")
      vim.cmd("normal! 0zt")
    end)
  end
end

---At most one request is in flight: the server answers it for the newest text that it has.
---@param listing shaderlens.Listing
local function update(listing)
  local client = client_of(listing.source)
  if not client then
    return draw(listing, "waiting for the shaderlens server; see :checkhealth vim.lsp")
  end
  listing.outdated = listing.in_flight == client
  if listing.outdated then
    return
  end
  listing.in_flight = client
  local params = { textDocument = { uri = vim.uri_from_bufnr(listing.source) }, optimize = listing.optimised }
  ---@param err? lsp.ResponseError
  ---@param result shaderlens.Compilation
  local function on_answer(err, result)
    listing.in_flight = nil
    if listings[listing.source] ~= listing or not vim.api.nvim_buf_is_valid(listing.source) then
      return
    end
    local was_empty = #listing.code == 0
    if not err and result.text ~= "" then
      listing.code = vim.split(result.text, "\n", { plain = true, trimempty = true })
    end
    draw(listing, err and err.message or result.reason)
    if was_empty then
      scroll_to_code(listing.buffer)
    end
    if listing.outdated then
      update(listing)
    end
  end
  ---@diagnostic disable-next-line: param-type-mismatch (the annotation lists only the standard methods)
  client:request("shaderlens/compile", params, on_answer, listing.source)
end

---@param source integer
---@return shaderlens.Listing
local function create(source)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(
    buffer,
    ("shaderlens://%d/%s.spvasm"):format(source, vim.fs.basename(vim.fn.bufname(source)))
  )
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].filetype = "spvasm"
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buffer,
    callback = function()
      listings[source] = nil
    end,
  })
  local listing = { source = source, buffer = buffer, optimised = true, code = {}, outdated = false }
  vim.api.nvim_create_autocmd("BufEnter", {
    buffer = buffer,
    callback = function()
      share_if_current(listing)
    end,
  })
  return listing
end

---@param buffer integer A shader or its listing.
---@return shaderlens.Listing?
local function find(buffer)
  return listings[buffer]
    or vim.iter(vim.tbl_values(listings)):find(function(listing)
      return listing.buffer == buffer
    end)
end

---Opens a shader's listing to the right, and leaves the cursor where it is.
---@param buffer integer
function M.show(buffer)
  local listing = find(buffer)
  if not listing and not vim.list_contains(vim.lsp.config.shaderlens.filetypes, vim.bo[buffer].filetype) then
    return vim.notify("Shaderlens: this buffer is not GLSL, WGSL or SPIR-V assembly", vim.log.levels.ERROR)
  end
  listing = listing or create(buffer)
  listings[listing.source] = listing
  if vim.fn.bufwinid(listing.buffer) == -1 then
    local window = vim.api.nvim_open_win(listing.buffer, false, { split = "right" })
    vim.wo[window][0].wrap = false
    -- Keeps the heading in view.
    vim.wo[window][0].winbar = "%<%{getline(1)[2:]}"
  end
  update(listing)
end

---@param buffer integer A shader or its listing.
function M.toggle_optimisation(buffer)
  local listing = find(buffer)
  if not listing then
    return vim.notify("Shaderlens: no listing is open for this buffer", vim.log.levels.ERROR)
  end
  listing.optimised = not listing.optimised
  update(listing)
end

---To be called when the server has checked a document again.
---@param uri string
function M.source_changed(uri)
  for source, listing in pairs(listings) do
    if vim.api.nvim_buf_is_valid(source) and vim.uri_from_bufnr(source) == uri then
      update(listing)
    end
  end
end

return M
