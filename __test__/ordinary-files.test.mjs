// One project as different editors save it. Every tool must answer, and leave the text, as for the clean copy.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { block, scratch, snapshot, start, utf16 } from './helpers.mjs'

/** Enough accents to tell a legacy encoding by. */
const PROSE = 'Déjà vérifié, à la française. '.repeat(6).trim()
const PROJECT = {
  '.gitignore': 'out\n',
  'out/skipped.py': 'def price(): pass\n',
  'shop.py': '# Prix du café, déjà réglé à la crèmerie\ndef price(a):\n    return a + 1\n',
  'main.py': `# ${PROSE}\nfrom shop import price\nprint(price(2))\n`,
  'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }\n',
  'lib.ts': '// Déjà vérifié, à la française\nexport function total(a: number) {\n  return a\n}\n',
  'app.ts': "import { total } from '@/lib'\ntotal(1)\n",
}
const CALLS = [
  ['read_symbol', { symbols: ['price', 'total'] }],
  ['find_references', { symbol: 'price' }],
  ['search_code', { pattern: 'réglé à .*e$', mode: 'regex' }],
  [
    'search_replace',
    { file_path: 'shop.py', old_string: 'def price(a):\n    return', new_string: 'def price(a):\n    "é"\n    return' },
  ],
  ['edit_block', { blockContent: block('main.py', 'print(price(2))', 'b = "à"\nprint(price(2))') }],
  ['edit_symbol', { file_path: 'lib.ts', name: 'total', action: 'after', text: 'const é = 1' }],
  ['insert_text', { file_path: 'main.py', from_line: 1, text: '# ç' }],
  ['replace_in_files', { pattern: 'price($A)', replacement: 'price($A + 1)', mode: 'ast' }],
  ['rename_symbol', { name: 'price', new_name: 'cost' }],
  ['rename_symbol', { name: 'total', new_name: 'sum' }],
]
const crlf = (text) => text.replaceAll('\n', '\r\n')
const SAVES = {
  'a BOM and CRLF': (text) => Buffer.from(`\ufeff${crlf(text)}`),
  'UTF-16, as PowerShell writes': (text) => utf16(crlf(text)),
  'UTF-16, big-endian': (text) => utf16(text, 'be'),
  'Windows-1252': (text) => Buffer.from(crlf(text), 'latin1'),
}

/** git reads no .gitignore in UTF-16, and nor do we. */
const saved = (files, save) =>
  Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, name === '.gitignore' ? `\ufeff${crlf(text)}` : save(text)]),
  )

async function work(t, files, folder = 'plain') {
  const inside = Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]))
  const server = await start(t, { cwd: path.join(scratch(inside), folder) })
  const replies = []
  for (const call of CALLS)
    replies.push((await server.ok(...call)).replace(/\r|\n--- (Undo id|Matched ignoring).*/g, ''))
  return { ...server, replies }
}

test('each way of saving, and an odd folder name, gives the same results', async (t) => {
  const clean = await work(t, PROJECT)
  const after = Object.fromEntries(
    Object.keys(PROJECT).map((name) => [name, name === '.gitignore' ? PROJECT[name] : clean.read(name)]),
  )
  assert.match(after['app.ts'], /sum\(1\)/)
  for (const [how, save] of Object.entries(SAVES)) {
    await t.test(how, async (t) => {
      const { replies, cwd } = await work(t, saved(PROJECT, save), "My [old] {copy} (2) #é & 100% !'")
      assert.deepEqual(replies, clean.replies)
      assert.deepEqual(snapshot(cwd), snapshot(scratch(saved(after, save))))
    })
  }
})
