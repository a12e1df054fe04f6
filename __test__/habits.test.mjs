// Calls under the argument and tool names that models know from elsewhere.
import assert from 'node:assert/strict'
import test from 'node:test'
import { headers, isWindows, outputOf, rows, start } from './helpers.mjs'

const files = {
  'a.py': 'def area(w):\n    return w\n\nside = area(1)\nmore = area(2)\n',
  'lib/b.ts': 'const area = 1\n',
  'lib/skip/c.ts': 'const AREA = 1\n',
}

test('a range of lines is the same in every spelling', async (t) => {
  const server = await start(t, { files: { ...files, ...(process.platform !== 'win32' && { 'n:2-3': 'whole\n' }) } })
  for (const [input, range] of [
    [{ file_path: 'a.py', offset: 2, limit: 3 }, '2:4'],
    [{ path: 'a.py', startLine: 2, endLine: '4' }, '2:4'],
    [{ path: 'a.py', view_range: [2, -1] }, '2:5'],
    [{ path: 'a.py', end_line: 2 }, '1:2'],
    [{ path: 'a.py', head: 2 }, '1:2'],
    [{ path: 'a.py', tail: 2, isUrl: false }, '4:5'],
    [
      {
        target_file: 'a.py',
        start_line_one_indexed: 2,
        end_line_one_indexed_inclusive: 2,
        should_read_entire_file: true,
      },
      '1:5',
    ],
    [{ path: 'a.py:2-4' }, '2:4'],
    [{ path: 'a.py:2-4', offset: 3 }, '3:4'],
    [{ path: 'a.py#L2-L4', explanation: 'Look' }, '2:4'],
    [{ paths: ['a.py:4'] }, '4:5'],
  ]) {
    assert.deepEqual(headers(await server.ok('read_file', input)), [`${range}:a.py`], JSON.stringify(input))
  }
  assert.deepEqual(headers(await server.ok('read_multiple_files', { files: ['a.py:2-2', 'lib/b.ts'] })), [
    '2:2:a.py',
    '1:1:lib/b.ts',
  ])
  if (process.platform !== 'win32') assert.match(await server.ok('read_file', { path: 'n:2-3' }), /whole/)
  assert.match(await server.refused('read_file', { path: 'a.py', start_line: 4, end_line: 2 }), /no range/)
  assert.match(await server.refused('read_file', { path: 'a.py', length: 1, end_line: 3 }), /two values for length/)
})

test("other tools' search arguments filter and shape the result", async (t) => {
  const server = await start(t, { files })
  const search = async (input) => rows(await server.ok('search_code', { pattern: 'area', ...input }))
  const paths = (input) => search({ output_mode: 'files_with_matches', ...input })
  assert.deepEqual(await paths({}), ['a.py', 'lib/b.ts'])
  assert.deepEqual(await paths({ '-i': true, type: 'ts' }), ['lib/b.ts', 'lib/skip/c.ts'])
  assert.deepEqual(await paths({ case_sensitive: false, include_pattern: '*.ts', exclude_pattern: 'skip/' }), [
    'lib/b.ts',
  ])
  assert.deepEqual(await paths({ filePattern: '*.py|*.md', literalSearch: true }), ['a.py'])
  assert.deepEqual(await paths({ limit: 1, offset: 1 }), ['lib/b.ts'])
  assert.deepEqual(await search({ output: 'count' }), ['a.py:3', 'lib/b.ts:1'])
  assert.equal((await search({ path: 'a.py', '-A': 1, head_limit: 1, '-n': true })).length, 2)
  assert.match(await server.ok('search_code', { pattern: 'area', output: 'files', limit: 1 }), /Read on with offset=1/)
  assert.match(await server.ok('find_references', { name: 'area', path: 'a.py', limit: 2 }), /offset=2/)
  assert.deepEqual(rows(await server.ok('search_files', { glob_pattern: '*.ts', max_results: 1 })), ['lib/b.ts'])
  assert.match(await server.ok('list_directory', {}), /a\.py/)
  assert.match(await server.ok('structure', {}), /area/)
})

test('edits take other names, and what is unknown, doubled or unclear changes nothing', async (t) => {
  const server = await start(t, { files })
  for (const [tool, input, why] of [
    ['write_file', { path: 'a.py', file_path: 'b.py', content: '' }, /path and file_path give write_file two values/],
    ['write_file', { path: 'a.py', content: '', prepend: true }, /Unknown argument 'prepend'/],
    ['write_file', { path: 'a.py', content: '', mode: 'overwrite', append: true }, /two values for mode/],
    [
      'edit_block',
      { file_path: 'a.py', old_string: 'area', new_string: 'x', expected_replacements: 2 },
      /3 matches in a.py, not 2/,
    ],
    ['find_references', { symbol: 'area', file_path: 'a.py' }, /root_dir/],
  ]) {
    assert.match(await server.refused(tool, input), why)
  }
  assert.equal(server.read('a.py'), files['a.py'])
  await server.ok('edit_block', { file_path: 'a.py', old_string: 'area', new_string: 'size', expected_replacements: 3 })
  await server.ok('rename_symbol', { old_name: 'size', new_name: 'extent', path: 'a.py' })
  await server.ok('insert_text', { path: 'a.py', insert_line: 0, new_str: '# top' })
  assert.equal(server.read('a.py'), `# top\n${files['a.py'].replaceAll('area', 'extent')}`)
  await server.ok('write_file', { file_path: 'a.py', path: 'a.py', contents: 'x\n', mode: 'rewrite' })
  await server.ok('move_file', { from: 'a.py', to: 'b.py' })
  assert.equal(server.read('b.py'), 'x\n')
})

test("another server's tool name gets our call, if we serve it", async (t) => {
  const server = await start(t, { files, args: ['--tools', '-move_file'] })
  assert.equal(
    await server.refused('start_process', { command: 'ls', timeout_ms: 5 }),
    'There is no tool start_process here. Call execute_command with {"timeout_ms":5,"command":"ls"}\n--- To send it input later, add tty.',
  )
  assert.match(await server.refused('apply_patch', { input: 'x'.repeat(900) }), /edit_block with the same arguments/)
  assert.match(await server.refused('edit_file', { code_edit: '' }), /search_replace takes \(file_path/)
  await assert.rejects(server.call('rename_file', {}), /Unknown tool/)
  assert.match(server.client.getInstructions(), /\nStart a task with find_code/)
  assert.doesNotMatch(server.client.getInstructions(), /move_file/)
})

test('commands come as lists, with time-outs in seconds, or for the background', async (t) => {
  const server = await start(t, { files: { 'show.js': "console.log(process.argv.slice(2).join('|'))" } })
  const run = (input) => server.ok('execute_command', input)
  assert.equal(outputOf(await run({ command: ['node', 'show.js', "it's", '$HOME; x', '', '.'] })), "it's|$HOME; x||.")
  if (!isWindows) assert.equal(outputOf(await run({ command: ['bash', '-lc', 'echo $((1+1))'], workdir: '.' })), '2')
  assert.match(await run({ cmd: 'sleep 0.3; echo late', timeout: 30, description: 'Wait' }), /exited 0\nlate/)
  assert.match(await run({ command: 'sleep 30', run_in_background: true, timeout: 600_000 }), /^PID \d+ running/)
})

test('removed lines line up with added ones, and optimize moves a docstring with its definition', async (t) => {
  const code =
    'class A:\n    def f(self):\n        """One.\n\n        Two\n          three\n        """\n        return """a\n        b"""\n'
  const server = await start(t, { files: { 'a.py': code } })
  assert.equal(
    rows(await server.ok('read_symbol', { symbols: ['f'], optimize: true }))
      .slice(1)
      .join('\n'),
    'def f(self):\n\t"""One.\n\n\tTwo\n\t  three\n\t"""\n\treturn """a\n        b"""',
  )
  const reply = await server.ok('search_replace', { path: 'a.py', old_str: 'def f', new_str: 'def g' })
  assert.match(reply, /^- {7}def f.*\n\+2: {5}def g/m)
})

test("a range is not written as a file's name, and a suggested call does what the other tool would", async (t) => {
  const { ok, refused } = await start(t, { files: { 'a.py': 'one\ntwo\n' } })
  assert.match(await refused('write_file', { path: 'a.py:1-2', content: '' }), /insert_text/)
  assert.match(await ok('read_file', { path: 'a.py:2:1' }), /^(=.*\n)?two/)
  assert.match(await refused('Grep', { pattern: 'o.e' }), /search_code with .*"mode":"regex"/)
  assert.match(await refused('append_file', { path: 'a.py', content: 'x' }), /write_file with .*"mode":"append"/)
})

test('glob takes a list, and exclude_pattern a regex for lines or a glob for files', async (t) => {
  const names = ['a.js', 'b.ts', 'in/c.ts', 'my notes.md', 'x/d.py']
  const { ok, refused } = await start(t, { files: Object.fromEntries(names.map((name) => [name, 'TODO\n// TODO\n'])) })
  const files = async (more) => rows(await ok('search_code', { pattern: 'TODO', output: 'files', ...more }))
  for (const glob of ['*.js,*.ts', '*.js *.ts', '*.{js,ts}', ['*.js', '*.ts'], '!*.md, !*.py'])
    assert.deepEqual(await files({ glob }), names.slice(0, 3), `${glob}`)
  assert.deepEqual(await files({ glob: '*.ts,x/*,!b.*' }), ['in/c.ts', 'x/d.py'])
  assert.deepEqual(await files({ glob: 'my notes.md' }), ['my notes.md'])
  assert.deepEqual(await files({ exclude_pattern: '*.ts' }), ['a.js', 'my notes.md', 'x/d.py'])
  assert.deepEqual(rows(await ok('search_code', { pattern: 'TODO', path: 'a.js', exclude_pattern: '^\\s*//' })), [
    'a.js:1:TODO',
  ])
  assert.match(
    await refused('replace_in_files', { pattern: 'TODO', replacement: '', exclude_pattern: '^//' }),
    /no lines/,
  )
})
