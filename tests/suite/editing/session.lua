-- An author's session in Neovim, whose own code turns the protocol's places into bytes.

local PATIENCE_MS = 60000
local NAME = "équipe [語] 1%.wf"
local LINES = {
  "workflow 班 {",
  '  describe "é😀"; state 待ち initial -> wroking',
  '  state working active -> 完了 { on enter "😀😀"; by worker }',
  "state   完了 done",
  "  role worker { pulls }",
  "}",
  "scenario s { workflow 班 with git }",
}

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect({ found = found, wanted = wanted }))
end

local function await(what, is_there)
  assert(vim.wait(PATIENCE_MS, is_there, 20), "waited in vain for " .. what)
end

local function line(number)
  return vim.fn.getline(number)
end

local function go_to(number, word)
  vim.api.nvim_win_set_cursor(0, { number, line(number):find(word, 1, true) - 1 })
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  return client:request_sync(method, place, PATIENCE_MS, 0).result
end

local function marked(rule)
  for _, found in ipairs(vim.diagnostic.get(0)) do
    if found.code == rule then
      return line(found.lnum + 1):sub(found.col + 1, found.end_col)
    end
  end
end

local function open(name, text)
  local file = assert(io.open(name, "wb"))
  file:write(text)
  file:close()
  vim.cmd.edit(vim.fn.fnameescape(name))
  await("a finding in " .. name, function()
    return marked("unknown-name") ~= nil
  end)
end

local function session()
  open(NAME, "\239\187\191" .. table.concat(LINES, "\r\n") .. "\r\n")
  expect(vim.bo.commentstring, "# %s")
  expect(marked("unknown-name"), "wroking")

  go_to(2, "wroking")
  vim.lsp.buf.code_action({ apply = true })
  await("the fix", function()
    return marked("unknown-name") == nil
  end)
  expect(line(2), (LINES[2]:gsub("wroking", "working")))

  go_to(3, "worker")
  expect(ask("textDocument/completion")[1].label, "worker")
  vim.lsp.buf.rename("作業 😀")
  await("the new name", function()
    return line(5) == '  role "作業 😀" { pulls }'
  end)
  expect(line(3), (LINES[3]:gsub("worker", '"作業 😀"')))

  go_to(3, "完了")
  assert(ask("textDocument/hover").contents.value:find("Overlay `git` adds", 1, true))
  vim.lsp.buf.definition()
  await("the declaration", function()
    return vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 4, #"state   " })
  end)

  vim.lsp.buf.format({ timeout_ms = PATIENCE_MS })
  assert(vim.fn.search("^  state 完了 done$") > 0, "it is not formatted")

  go_to(vim.fn.search("with git"), "git")
  vim.lsp.buf.definition()
  await("the standard library", function()
    return line(1) == "overlay git {"
  end)

  open("workflow-a.yaml", 'states:\n  "é😀": { exits: [wroking] }\n')
  expect(marked("unknown-name"), "wroking")
end

-- Files are given their types only once Neovim has started.
vim.schedule(function()
  local has_passed, problem = xpcall(session, debug.traceback)
  io.stderr:write(has_passed and "every step passed\n" or problem)
  vim.cmd(has_passed and "qall!" or "cquit!")
end)
