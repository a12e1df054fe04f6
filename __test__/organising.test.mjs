// The jobs of someone who tidies a folder: many moves at once, unpacking, sizes, ages and duplicates.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { zip } from './document-kit.mjs'
import { onUnix, rows, seeded, snapshot, start } from './helpers.mjs'

const dated = (file, day) => fs.utimesSync(file, new Date(`${day}T12:00`), new Date(`${day}T12:00`))

/** A grey JPEG of 16 by 8 pixels, taken on 4 July 2019 with the camera held upright. */
function photo() {
  const tags = `4d4d002a00000008 0002 011200030000000100060000 876900040000000100000026 00000000 0001 900300020000001400000038 00000000`
  const exif = Buffer.concat([
    Buffer.from('Exif\0\0'),
    Buffer.from(tags.replaceAll(' ', ''), 'hex'),
    Buffer.from('2019:07:04 09:30:00\0'),
  ])
  const table = (kind) => `ffc40014${kind}01${'00'.repeat(16)}`
  const picture = `ffdb004300${'01'.repeat(64)}ffc0000b080008001001011100${table('00')}${table('10')}ffda0008010100003f000fffd9`
  return Buffer.concat([Buffer.from([0xff, 0xd8, 0xff, 0xe1, 0, exif.length + 2]), exif, Buffer.from(picture, 'hex')])
}

test('a glob is filed by its dates and names, a photo by when it was taken', async (t) => {
  const server = await start(t, {
    files: { 'In [1]/b10.JPG': 'x', 'In [1]/b2.jpg': photo(), 'In [1]/.c.jpg': '', 'In [1]/d.jpg/e': '' },
  })
  const { ok, call, cwd, path } = server
  dated(path('In [1]/b10.JPG'), '2024-02-03')
  const [before, move] = [
    snapshot(cwd),
    { source: 'In [1]/*.jpg', destination: '{ext}/{year}-{month}-{day} {n} {stem}.{ext}' },
  ]
  const planned = await ok('move_file', { ...move, dry_run: true })
  assert.deepEqual(rows(planned).slice(1), [
    'In [1]/b2.jpg → jpg/2019-07-04 1 b2.jpg',
    'In [1]/b10.JPG → jpg/2024-02-03 2 b10.JPG',
  ])
  assert.match(planned, /Folders were left: In \[1\]\/d.jpg/)
  assert.deepEqual(snapshot(cwd), before)
  await ok('move_file', move)
  const { content } = await call('read_file', { path: 'jpg/2019-07-04 1 b2.jpg' })
  const png = Buffer.from(content[1].data, 'base64')
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [8, 16])
  await ok('undo_edit', {})
  assert.deepEqual(snapshot(cwd), before)
})

test('random pairs, with chains and circles, are all made or none is, and are undone', async (t) => {
  const [random, names] = [seeded(31), [...'abcdef'].map((name) => `${name}.bin`)]
  const { ok, call, cwd, read } = await start(t, {
    files: Object.fromEntries(names.slice(0, 4).map((name) => [name, name])),
  })
  const before = snapshot(cwd)
  for (let round = 0; round < 60; round++) {
    const sources = names.slice(0, 4).filter(() => random(4) > 0)
    const pairs = sources
      .map((source) => ({ source, destination: random(names) }))
      .filter((it) => it.source !== it.destination)
    if (!pairs.length) continue
    const ends = names.slice(0, 4).map((name) => pairs.find((it) => it.source === name)?.destination ?? name)
    const { isError, text } = await call('move_file', { pairs })
    assert.equal(isError, new Set(ends).size < 4, text)
    if (!isError) {
      assert.deepEqual(ends.map(read), names.slice(0, 4))
      await ok('undo_edit', {})
    }
    assert.deepEqual(snapshot(cwd), before)
  }
})

test('several moves that would break imports are refused', async (t) => {
  const { refused } = await start(t, {
    files: { 'package.json': '{}', 'a.ts': 'export const a = 1\n', 'b.js': "import { a } from './a'\n" },
  })
  assert.match(await refused('move_file', { source: '*.ts', destination: 'lib' }), /would have to change for a.ts/)
})

test('an archive is unpacked whole, and only inside its destination', async (t) => {
  const link = (target) => [target, 0o120777]
  const stray = {
    'up.zip': { a: '', '../b': '' },
    'top.zip': { '/b': '' },
    'link.zip': { l: link('../..') },
    'through.zip': { l: link('.'), m: link('l/..') },
  }
  const archives = { 'a.zip': { 'd/é.txt': 'one', 'empty/': '', '__MACOSX/._d': '' }, ...stray }
  const { ok, refused, cwd, read } = await start(t, {
    files: Object.fromEntries(Object.entries(archives).map(([name, entries]) => [name, zip(entries)])),
  })
  const before = snapshot(cwd)
  for (const source of Object.keys(stray))
    assert.match(await refused('move_file', { source, destination: 'o', unpack: true }), /outside the destination/)
  assert.match(await ok('move_file', { source: 'a.zip', destination: '{stem}', unpack: true }), /Unpacked 1 file/)
  assert.deepEqual([read('a/d/é.txt'), fs.readdirSync(`${cwd}/a`)], ['one', ['d', 'empty']])
  assert.match(await refused('move_file', { source: 'a.zip', destination: 'a', unpack: true }), /exist: a.d.é.txt/)
  await ok('undo_edit', {})
  assert.deepEqual(snapshot(cwd), before)
})

test('an unpacked file keeps its privacy and its right to run, and gains no other', onUnix, async (t) => {
  const { ok, path } = await start(t, { files: { 'a.zip': zip({ key: ['', 0o100600], run: ['', 0o104700] }) } })
  await ok('move_file', { source: 'a.zip', destination: 'o', unpack: true })
  assert.deepEqual(
    ['o/key', 'o/run'].map((name) => fs.statSync(path(name)).mode & 0o7777),
    [0o600, 0o700],
  )
})

test('files are listed and found by size and age, and their copies are grouped', async (t) => {
  const large = 'x'.repeat(40_000)
  const files = {
    'a.txt': large,
    'd/e/copy': large,
    'd/near': `${large.slice(1)}y`,
    'node_modules/p': large.repeat(3),
    'old.txt': 'x',
    empty: '',
    void: '',
  }
  const { ok, refused, path } = await start(t, { files })
  dated(path('old.txt'), '2020-05-06')
  assert.deepEqual(
    rows(await ok('list_directory', { sort: 'size' }))
      .slice(0, 4)
      .map((row) => row.split(',')[0]),
    ['[DIR] node_modules (117.2 KB', '[DIR] d (78.1 KB', '[FILE] a.txt (39.1 KB', '[FILE] old.txt (1 byte'],
  )
  assert.match(await ok('list_directory', { sort: 'time' }), /old.txt \(1 byte, 2020-05-06 12:00\)$/)
  assert.deepEqual(rows(await ok('search_files', { age: '>1y' })), ['old.txt (1 byte, 2020-05-06 12:00)'])
  assert.match(await ok('search_files', { pattern: '*.txt', size: '30-50KB' }), /^a.txt [^\n]*\n--- Ignored/)
  assert.deepEqual(rows(await ok('search_files', { duplicates: true })), [
    '2 copies of 39.1 KB:',
    '  a.txt',
    '  d/e/copy',
  ])
  assert.match(await refused('search_files', { age: '3m' }), /such as >30d/)
})
