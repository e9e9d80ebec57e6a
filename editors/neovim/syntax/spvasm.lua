if vim.b.current_syntax then
  return
end

-- Where two patterns start at one place, the later wins.
local groups = {
  { "spvasmEnumerant", "Type", [[match %s /\<\w\+/]] },
  { "spvasmNumber", "Number", [[match %s /-\?\<\d[0-9a-fx.p+-]*\>/]] },
  { "spvasmOpcode", "Statement", [[match %s /\<Op\u\w*/]] },
  { "spvasmId", "Identifier", [[match %s /%%[[:alnum:]_.-]\+/]] },
  { "spvasmString", "String", [[region %s start=/"/ skip=/\\./ end=/"/]] },
  { "spvasmComment", "Comment", [[match %s /;.*/]] },
}
for _, group in ipairs(groups) do
  local name, link, definition = unpack(group)
  vim.cmd("syntax " .. definition:format(name))
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end
vim.b.current_syntax = "spvasm"
