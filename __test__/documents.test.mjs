// The samples were written by LibreOffice, ReportLab and Python: see documents/make.py.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import zlib from 'node:zlib'
import { block, project, rows, seeded, snapshot, start, utf16 } from './helpers.mjs'

const folder = path.join(project, '__test__/documents')
const names = fs.readdirSync(folder).filter((name) => name !== 'make.py')
const files = Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(folder, name))]))

const REPORT = '# Résumé\nПривет, final offer.\n## Prices\n| Item | Note | Price |\n| Thé |  | 4 |'
const SALES = `## Sheet: Ventes
|  | A | B | C | D |
| 1 | Día |  | Total | Share |
| 2 | 09/03/2026 |  | 1,234.50 | 25.6% |
| 4 |  |  | 2469 |

## Sheet: 日本
|  | A | B |
| 1 |  | a\\|b |`
const EDGE = `## Sheet: Edge
|  | A | B | C |
| 1 | 2026-03-10 00:00:00 | -1:30 | 1.01 [1.005] |
Note on C1: Before tax

## Sheet: Old (hidden)`
const MARKED = '10<sup>3</sup> at ~~40~~35'
const TEXTS = {
  'report.docx': REPORT,
  'report.odt': REPORT,
  'sales.xlsx': SALES,
  'sales.ods': SALES,
  'uncomputed.xlsx': `${SALES.replace('2469', '=C2*2')}\n--- The file has no value for 1 formula, shown as written.`,
  'edge.xlsx': EDGE,
  'edge.ods': EDGE,
  'terms.docx': `${MARKED}\n1. Pay\n2. Ship\n- Gladly\n(1)/(2)\n\n## Headers\nDraft`,
  'terms.odt': `${MARKED}\n1. Pay\n2. Ship\n- Gladly\n\n## Headers\nDraft`,
  'noted.docx': 'Pay 40[^1] now\n\n## Footnotes\n[^1]: Net',
  'form.pdf':
    '## Page 1\nName\nField name: Zoe\n\n## Page 2\n[picture]\n2\n--- Page 2 is mostly a picture, and may be scanned. read_file with images and pages shows it.',
  'packed.docx.gz': REPORT,
  'talk.pptx': '## Slide 1\nCafé\n\n## Slide 2\n你好',
  'pages.pdf':
    '## Page 1\nNaïve Ελληνικά\n\n## Page 2\n\n## Page 3\nLast page\n--- Page 2 has no text, and may be scanned. read_file with images and pages shows it.',
  'report.pdf': `## Page 1\nRésumé\nПривет, final offer.\nPrices\n${'Item'.padEnd(32)}${'Note'.padEnd(32)}Price\n${'Thé'.padEnd(64)}4`,
  'unprintable.pdf': '## Page 1\nOpen',
  'bundle.zip': 'src/\nsrc/é.txt (5 bytes)',
  'bundle.tar.gz': 'src/é.txt (0 bytes)',
  'app.log.gz': 'démarré\nout of memory',
}

test('each kind gives its text, and is paged as text is', async (t) => {
  const { ok, call } = await start(t, {
    files: {
      ...files,
      'packed.docx.gz': zlib.gzipSync(files['report.docx']),
      'app.log.gz': zlib.gzipSync(utf16('démarré\r\nout of memory\r\n')),
    },
  })
  const texts = {}
  for (const name of Object.keys(TEXTS))
    texts[name] = (await call('read_file', { path: name })).text.replace(/^===.*\n/, '')
  assert.deepEqual(texts, TEXTS)
  assert.equal(
    await ok('read_file', { path: 'report.docx', offset: 3, length: 1 }),
    '=== 3:3:report.docx ===\n## Prices\n--- report.docx has 5 lines. Read on with read_file offset=4',
  )
})

test('an error says which is scanned, encrypted, damaged or too large', async (t) => {
  const bomb = Buffer.concat(Array(70).fill(zlib.gzipSync('a\n'.repeat(1 << 19))))
  const more = {
    'cut.docx': files['report.docx'].subarray(0, 2000),
    'cut.pdf': files['pages.pdf'].subarray(0, 900),
    'locked.xlsx': Buffer.concat([Buffer.from('d0cf11e0a1b11ae1', 'hex'), Buffer.from('EncryptedPackage', 'utf16le')]),
    'bomb.gz': bomb,
  }
  const { refused } = await start(t, { files: { ...files, ...more } })
  const causes = {
    'scan.pdf': /scanned/,
    'locked.pdf': /encrypted/,
    'locked.xlsx': /encrypted/,
    'cut.docx': /damaged/,
    'cut.pdf': /damaged/,
    'bomb.gz': /limit of 64/,
  }
  for (const [name, cause] of Object.entries(causes)) {
    assert.match(await refused('read_file', { path: name }), cause)
    assert.match(await refused('search_code', { pattern: 'a', path: name }), cause)
  }
})

test('a folder search counts the documents that it passes over, and takes them in on request', async (t) => {
  const { ok } = await start(t, { files: { ...files, 'a.txt': 'final offer\n' } })
  assert.match(
    await ok('search_code', { pattern: 'final offer' }),
    /^a.txt:1:final offer\n.*\n--- Passed over 17 documents/,
  )
  assert.deepEqual(rows(await ok('search_code', { pattern: 'Привет', path: 'report.pdf' })), [
    'report.pdf:3:Привет, final offer.',
  ])
  const all = await ok('search_code', { pattern: 'final offer', documents: true, output: 'files' })
  assert.deepEqual(rows(all), ['a.txt', 'report.docx', 'report.odt', 'report.pdf'])
  assert.match(all, /Not searched: locked.pdf is encrypted[^]*Not searched: scan.pdf/)
})

test('one that cannot be edited stays as it is, and plain text takes its name only by force', async (t) => {
  const { ok, refused, cwd, read } = await start(t, { files })
  const before = snapshot(cwd)
  for (const name of ['scan.pdf', 'report.docx', 'sales.xlsx', 'new.pdf'])
    assert.match(await refused('write_file', { path: name, content: 'a,b\n' }), /binary document[^]*force/)
  await refused('search_replace', { file_path: 'scan.pdf', old_string: '%%EOF', new_string: '' })
  await refused('edit_block', { blockContent: block('new.docx', null, 'text') })
  assert.match(
    await refused('replace_in_files', { path: 'scan.pdf', pattern: 'obj', replacement: '' }),
    /Not covered.*scan.pdf/,
  )
  assert.deepEqual(snapshot(cwd), before)
  await ok('write_file', { path: 'new.pdf', content: 'a,b\n', force: true })
  assert.deepEqual([read('new.pdf'), await ok('read_file', { path: 'new.pdf' })], ['a,b\n', '=== 1:1:new.pdf ===\na,b'])
})

test('a document with random bytes changed gets its text or a cause, and never ends the server', async (t) => {
  const [random, server] = [seeded(20), await start(t)]
  for (let round = 0; round < 150; round++) {
    const name = random(names)
    const bytes = Buffer.from(files[name])
    for (let count = 0; count < 3; count++) bytes[8 + random(bytes.length - 8)] = random(256)
    fs.writeFileSync(server.path(name), bytes)
    assert.match(
      (await server.call('read_file', { path: name })).text,
      /^===|is empty|damaged|encrypted|scanned|binary/,
    )
  }
})
