import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { test } from 'node:test'
import { block, checkEdits, headers, inScript, rows, scratch, seeded, start } from './helpers.mjs'

const PLOT = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='
const split = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []
const code = (id, source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  id,
  metadata: {},
  outputs,
  source: split(source),
})
const prose = (id, source) => ({ cell_type: 'markdown', id, metadata: {}, source: split(source) })
const saved = (cells, indent = 1) =>
  `${JSON.stringify({ cells, metadata: { kernelspec: { display_name: 'Python 3', language: 'python', name: 'python3' } }, nbformat: 4, nbformat_minor: 5 }, null, indent)}\n`

const CELLS = [
  prose('a', '# Café\nWe call fit (once.'),
  code('b', '%matplotlib inline\nnames = !ls\n\ndef fit(df):\n    return df["amount"]'),
  code('c', 'fit(sales)', [
    { name: 'stdout', output_type: 'stream', text: ['fit only here\n'] },
    { data: { 'image/png': PLOT, 'text/plain': ['<Figure>'] }, metadata: {}, output_type: 'display_data' },
  ]),
]
const files = { 'n.ipynb': saved(CELLS) }

test('it is read as cells, with plots on request, and its data is what was read', async (t) => {
  const { ok, call, cwd } = await start(t, { files })
  assert.equal(
    await ok('read_file', { path: 'n.ipynb', offset: 10 }),
    '=== 10:11:n.ipynb ===\n# %% [code cell]\nfit(sales)\n--- Out: fit only here\n--- Out: (a plot)\n--- Pass images=true to see 1 plot.',
  )
  assert.equal((await call('read_file', { path: 'n.ipynb', images: true })).content[1].data, PLOT)
  assert.match(await ok('read_file', { path: 'n.ipynb', raw: true }), /"cell_type"/)
  assert.match(inScript(cwd, "(await api.readFile({ path: 'n.ipynb' })).content"), /^# %% \[markdown cell]/)
  assert.equal(
    inScript(cwd, "(await api.readFile({ path: 'n.ipynb', raw: true })).content"),
    files['n.ipynb'].trimEnd(),
  )
})

test('searches, symbols and renames see the source, and no output or prose', async (t) => {
  const { ok, read } = await start(t, { files })
  assert.deepEqual(rows(await ok('search_code', { pattern: 'df["amount"]' })), ['n.ipynb:9:    return df["amount"]'])
  assert.match(await ok('search_code', { pattern: 'only here' }), /No matches/)
  assert.equal(
    await ok('read_symbol', { symbols: 'fit' }),
    '=== 8:9:n.ipynb ===\ndef fit(df):\n    return df["amount"]',
  )
  assert.deepEqual(
    rows(await ok('find_references', { symbol: 'fit' })).map((row) => /:(\d+ \w+)/.exec(row)[1]),
    ['8 definition', '11 call'],
  )
  assert.doesNotMatch(await ok('rename_symbol', { name: 'fit', new_name: 'train' }), /syntax error/)
  assert.equal(read('n.ipynb'), files['n.ipynb'].replace('def fit', 'def train').replace('fit(sales)', 'train(sales)'))
})

test('an edit changes its own bytes alone, however the notebook was saved', async (t) => {
  const server = await start(t)
  const after = CELLS.with(
    1,
    code('b', '%matplotlib inline\nnames = !ls\n\ndef fit(df):\n    print("é\\n")\n    return df'),
  )
  const forms = [
    saved,
    (cells) => saved(cells, 2),
    (cells) => saved(cells, 0),
    (cells) => saved(cells).replaceAll('\n', '\r\n'),
    (cells) => `\ufeff${saved(cells).replace('Café', 'Caf\\u00e9')}`,
    (cells) => saved(cells.map((cell) => ({ ...cell, source: cell.source.join('') }))),
  ]
  const edit = { old_string: 'return df["amount"]', new_string: 'print("é\\n")\n    return df' }
  await checkEdits(
    server,
    'search_replace',
    'n.ipynb',
    forms.map((form) => [form(CELLS), edit, form(after)]),
  )
  await checkEdits(server, 'edit_symbol', 'n.ipynb', [
    [
      saved(CELLS),
      { name: 'fit', action: 'replace', text: 'def fit(df):\n    print("é\\n")\n    return df' },
      saved(after),
    ],
  ])
  await checkEdits(server, 'insert_text', 'n.ipynb', [
    [saved(CELLS), { from_line: 9, to_line: 9, text: '    print("é\\n")\n    return df' }, saved(after)],
  ])
})

test('its JSON is edited only with raw, and has its syntax checked', async (t) => {
  const { ok, refused, read } = await start(t, { files })
  const edit = { file_path: 'n.ipynb', old_string: '"Python 3"', new_string: '"Mine"' }
  assert.match(await refused('search_replace', edit), /search_replace with raw/)
  await refused('replace_in_files', { pattern: '"Python 3"', replacement: '"Ours"' })
  await refused('edit_block', { blockContent: block('n.ipynb', '"name": "python3"', '"name": "ours"') })
  await ok('search_replace', { ...edit, raw: true })
  assert.equal(read('n.ipynb'), files['n.ipynb'].replace('Python 3', 'Mine'))
  assert.match(
    await ok('search_replace', { ...edit, old_string: '"nbformat": 4,', new_string: '"nbformat": 4', raw: true }),
    /New syntax error/,
  )
  assert.deepEqual(headers(await ok('read_file', { path: 'n.ipynb', length: 1 })), ['1:1:n.ipynb'])
})

test("cells come and go at random, the others keep their outputs, and Jupyter's nbformat accepts each result", async (t) => {
  const random = seeded(20)
  let cells = Array.from({ length: 6 }, (_, id) =>
    code(`c${id}`, `x${id} = 1\ny = ${id}`, [{ name: 'stdout', output_type: 'stream', text: [`${id}`] }]),
  )
  const { ok, read } = await start(t, { files: { 'n.ipynb': saved(cells) } })
  const results = {}
  for (let step = 0; step < 40; step++) {
    const at = random(cells.length)
    const [source, kind] = [cells[at].source.join(''), random(['code', 'markdown'])]
    const old_string = `# %% [${cells[at].cell_type} cell]\n${source}\n`
    const [added, action] = [`# %% [${kind} cell]\nnew${step} = "中"\n`, random(cells.length > 2 ? 4 : 3)]
    const new_string = [added + old_string, old_string + added, `${old_string}z${step} = 0\n`, ''][action]
    await ok('search_replace', { file_path: 'n.ipynb', old_string, new_string })
    const now = JSON.parse(read('n.ipynb')).cells
    const fresh = {
      ...(kind === 'code' ? { ...code('', ''), execution_count: null } : prose('', '')),
      id: now[at + action]?.id,
      source: [`new${step} = "中"`],
    }
    cells = cells.toSpliced(
      at,
      1,
      ...[[fresh, cells[at]], [cells[at], fresh], [{ ...cells[at], source: split(`${source}\nz${step} = 0`) }], []][
        action
      ],
    )
    assert.equal((results[`${step}.ipynb`] = read('n.ipynb')), saved(cells), `step ${step}`)
  }
  await ok('undo_edit')
  assert.equal(read('n.ipynb'), results['38.ipynb'])
  if (!process.env.SKIP_NO_TEST && spawnSync('python3', ['-c', 'import nbformat']).status !== 0)
    return t.diagnostic('needs nbformat')
  const validate =
    "import glob, nbformat, warnings\nwarnings.simplefilter('error')\nfor it in glob.glob('*.ipynb'): nbformat.validate(nbformat.read(it, 4))"
  execFileSync('python3', ['-c', validate], { cwd: scratch(results) })
})

test('of two cells with one source, the one that is left keeps its own output', async (t) => {
  const twin = (id) => code(id, 'df.head()', [{ name: 'stdout', output_type: 'stream', text: [id] }])
  const cells = [twin('a'), code('b', 'df = load()'), twin('c')]
  const [head, load] = ['# %% [code cell]\ndf.head()\n', '# %% [code cell]\ndf = load()\n']
  await checkEdits(await start(t), 'search_replace', 'n.ipynb', [
    [saved(cells), { old_string: head + load, new_string: '' }, saved(cells.slice(2))],
    [saved(cells), { old_string: load + head, new_string: '' }, saved(cells.slice(0, 1))],
  ])
})

test('no edit joins cells or breaks the JSON by accident', async (t) => {
  const before = saved([code('a', 'cell = 1'), code('b', 'print(cell)')])
  const { ok, refused, read } = await start(t, { files: { 'n.ipynb': before } })
  const edit = { file_path: 'n.ipynb', new_string: 'row', allow_multiple_matches: true }
  assert.match(await refused('search_replace', { ...edit, old_string: 'cell' }), /join two cells/)
  assert.match(await refused('search_replace', { ...edit, old_string: 'print(cell)\n--- Out: 1' }), /Leave out the/)
  assert.match(await refused('write_file', { path: 'n.ipynb', content: 'x = 1', mode: 'append' }), /break its JSON/)
  assert.equal(read('n.ipynb'), before)
  await ok('replace_in_files', { pattern: 'cell', replacement: 'row' })
  assert.equal(read('n.ipynb'), saved([code('a', 'row = 1'), code('b', 'print(row)')]))
})

test('a rename lists the code inside magics that it cannot follow', async (t) => {
  const cells = [code('a', 'def fit(): pass'), code('b', '%timeit -n 3 fit()\n!echo {fit()}\n!ls fit')]
  const { refused } = await start(t, { files: { 'n.ipynb': saved(cells) } })
  assert.match(await refused('rename_symbol', { name: 'fit', new_name: 'train' }), /2 places.*\n.*\n.*:4:.*\n.*:5:/)
})
