// A document gives the values that a person sees in it, and a mark for what is not read.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import zlib from 'node:zlib'
import { drawn, pdf, run, word, workbook, zip } from './document-kit.mjs'
import { rows, start } from './helpers.mjs'

const body = (reply) => rows(reply).slice(1).join('\n')

test('a PDF gives what is seen, in the order in which it is read', async (t) => {
  const page = [
    drawn(20, 500, 'Due 2500') + drawn(20.3, 500, 'Due 2500'),
    `${drawn(20, 480, 'Net')} /Span <</ActualText (-)>> BDC ${drawn(40, 480, 'x')} EMC ${drawn(45, 480, '7')}`,
    drawn(20, 460, '42 cba', 'U'),
    // The 4 of both lies in one place.
    drawn(20, 440, '9949') + drawn(20, 420, 'next') + drawn(20, 440, '1141'),
    drawn(20, 400, 'd', 'U'),
  ]
  const { ok } = await start(t, { files: { 'a.pdf': `\r\n${pdf([page.join('')], 'דלת\ue000')}` } })
  const reply = await ok('read_file', { path: 'a.pdf' })
  assert.equal(body(reply), '## Page 1\nDue 2500\nNet -7\nדלת 42\n9949\nnext\n1141\n\ue000')
  assert.match(reply, /--- Page 1 has glyphs whose characters the file does not give/)
})

test("a PDF's pages are picked, drawn, and searched across their lines", async (t) => {
  const pages = [
    drawn(20, 500, 'the notice pe-') + drawn(20, 488, 'riod is three') + drawn(20, 476, 'months'),
    drawn(20, 500, 'two'),
    '0 0 200 600 re f',
  ]
  const { ok, call, refused } = await start(t, {
    files: { 'a.pdf': pdf(pages), 'old.doc': Buffer.from('d0cf11e0a1b11ae10000', 'hex') },
  })
  assert.equal(body(await ok('read_file', { path: 'a.pdf', pages: '2' })), '## Page 2\ntwo')
  assert.match(await refused('read_file', { path: 'a.pdf', pages: '4-' }), /3 pages, and no page 4/)
  assert.match(await refused('read_file', { path: 'a.pdf', pages: '3' }), /scanned.*images/)
  const { content } = await call('read_file', { path: 'a.pdf', pages: '3', images: true })
  const png = Buffer.from(content[1].data, 'base64')
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [1045, 1567])
  const found = await ok('search_code', { pattern: 'notice period is three months', documents: true })
  assert.match(found, /^a.pdf:2:the notice pe-\n.*riod is three\n.*months\n[^]*Not searched: old.doc/)
})

test('a Word file gives symbols, answers and links, and marks what is not read', async (t) => {
  const tick = (state) =>
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox>${state}</w:checkBox></w:ffData></w:fldChar><w:fldChar w:fldCharType="end"/></w:r>`
  const paragraphs = [
    run('5 ') + run('W', '<w:rFonts w:ascii="Symbol"/>') + '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
    tick('<w:checked/>') + tick('') + run('x', '<w:vanish/>'),
    `${run('See ')}<w:hyperlink r:id="hyperlink">${run('the terms')}</w:hyperlink>${run(' first.')}`,
    '<w:r><w:drawing><w:chart r:id="chart"/></w:drawing><w:object/></w:r>',
  ]
  const chart = { 'a/c.xml': '<space><chart><title><p><t>Sales</t></p></title></chart></space>' }
  const file = word(
    paragraphs.map((it) => `<w:p>${it}</w:p>`).join(''),
    { hyperlink: 'https://example.com/t', chart: 'c.xml' },
    chart,
  )
  const { ok } = await start(t, { files: { 'a.docx': file } })
  assert.deepEqual(body(await ok('read_file', { path: 'a.docx' })).split('\n'), [
    '5 Ω✓',
    '☒☐<hidden>x</hidden>',
    'See the terms first. [link "the terms": https://example.com/t]',
    '[chart: Sales][embedded part, not read]',
  ])
})

test('a workbook hides no sign or digit, and gives a range with its formulas', async (t) => {
  const cells =
    '<c s="1"><v>-3.5</v></c><c><v>5901234123457</v></c><c s="2"><v>1234.5</v></c><c s="3"><f>1/8</f><v>0.125</v></c>'
  const sheet = `<sheetData><row>${cells}</row></sheetData><mergeCells><mergeCell ref="A1:A2"/></mergeCells>`
  const { ok, refused } = await start(t, {
    files: { 'a.xlsx': workbook(sheet, ['0.0;[Red]0.0', '_-* #,##0.00\\ _D_M_-', '0%']) },
  })
  assert.match(
    await ok('read_file', { path: 'a.xlsx' }),
    /\| 1 \| -3.5 \| 5901234123457 \| 1,234.50 \| 13% \[0.125\] \|\nMerged: A1:A2$/,
  )
  assert.equal(
    body(await ok('read_file', { path: 'a.xlsx', range: 'data!D1:E9' })),
    '## Sheet: Data\n|  | D |\n| 1 | 13% [0.125] |\nFormula in D1: =1/8',
  )
  assert.match(
    await refused('read_file', { path: 'a.xlsx', range: 'Costs!A1' }),
    /no sheet 'Costs'. Its sheets are Data/,
  )
})

test("a long sheet's lines have the same numbers whether or not it is read to its end", async (t) => {
  const all = Array.from({ length: 30_000 }, (_, index) => `<row><c><v>${index + 1}</v></c></row>`)
  const { ok } = await start(t, { files: { 'a.xlsx': workbook(`<sheetData>${all.join('')}</sheetData>`) } })
  for (const offset of [3, 4999, 5002, 25_000])
    assert.match(
      await ok('read_file', { path: 'a.xlsx', offset, length: 1 }),
      new RegExp(`\\| ${offset - 2} \\|\n--- .*Read on`),
    )
  assert.match(await ok('read_file', { path: 'a.xlsx', offset: -1 }), /\| 30000 \|$/)
})

test("an archive's member is read as what it is", async (t) => {
  const inner = zip({ 'a.docx': word(`<w:p>${run('Deep')}</w:p>`) })
  const { ok, refused } = await start(t, {
    files: { 'a.zip': zip({ 'd/é.txt': 'one\ntwo\n', 'in.zip': inner, 'l.gz': zlib.gzipSync('log') }) },
  })
  assert.equal(await ok('read_file', { path: 'a.zip/d/é.txt', offset: 2 }), '=== 2:2:a.zip/d/é.txt ===\ntwo')
  assert.match(await ok('read_multiple_files', { paths: ['a.zip/in.zip/a.docx', 'a.zip/l.gz'] }), /Deep[^]*log/)
  assert.match(await refused('read_file', { path: 'a.zip/none' }), /holds no file none/)
  for (const input of [{ path: 'a.zip' }, { documents: true }])
    assert.match(await ok('search_code', { pattern: 'two', ...input }), /inside archives are not searched: a.zip/)
})
