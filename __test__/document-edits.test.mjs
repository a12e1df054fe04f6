// Word, PowerPoint and Excel files are changed in place. python-docx, python-pptx and openpyxl judge the results.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { python } from './document-kit.mjs'
import { needsOnLinux, seeded, snapshot, start } from './helpers.mjs'

const withPython = needsOnLinux('python3')
const changedParts = (cwd, name) =>
  python(
    cwd,
    'from zipfile import ZipFile as Z',
    `a, b = Z("old"), Z("${name}")`,
    'print(*[n for n in a.namelist() if n not in b.namelist() or a.read(n) != b.read(n)])',
  )

test(
  'random replacements across runs give the text asked for, and no other letter changes its look',
  withPython,
  async (t) => {
    const [random, { ok, cwd }] = [seeded(29), await start(t)]
    const cases = Array.from({ length: 40 }, (_, index) => {
      const text = `${index}:${Array.from({ length: 6 }, (_, at) => `${random(['é', 'to', 'R&D', '<b>'])}${at}`).join(' ')}`
      const cuts = [0, random(text.length), random(text.length), text.length].toSorted((one, other) => one - other)
      const [from, to] = [text.indexOf(':') + 1 + random(8), text.length - random(8)]
      return {
        text,
        runs: cuts.slice(1).map((cut, at) => text.slice(cuts[at], cut)),
        from,
        to,
        added: random(['', 'x', ' y & z ', 'a\tb']),
      }
    })
    python(
      cwd,
      'import docx',
      'd = docx.Document()',
      `for runs in ${JSON.stringify(cases.map((it) => it.runs))}:`,
      ' p = d.add_paragraph()',
      ' for i, text in enumerate(runs): p.add_run(text).bold = i == 1',
      'd.save("a.docx"); d.save("old")',
    )
    const look = () =>
      JSON.parse(
        python(
          cwd,
          'import docx, json',
          'print(json.dumps([[[c, r.bold] for r in p.runs for c in r.text] for p in docx.Document("a.docx").paragraphs]))',
        ),
      )
    const [before, files] = [look(), snapshot(cwd)]
    const edits = cases.map(({ text, from, to, added }) => ({
      old_string: text,
      new_string: text.slice(0, from) + added + text.slice(to),
    }))
    await ok('search_replace', { file_path: 'a.docx', edits: edits.toReversed() })
    for (const [index, letters] of look().entries()) {
      assert.equal(letters.map(([letter]) => letter).join(''), edits[index].new_string)
      const kept = cases[index].text.indexOf(':')
      assert.deepEqual(letters.slice(0, kept), before[index].slice(0, kept))
    }
    assert.equal(changedParts(cwd, 'a.docx'), 'word/document.xml')
    await ok('undo_edit', {})
    assert.deepEqual(snapshot(cwd), files)
  },
)

test('new paragraphs and words take the look that a person would give them', withPython, async (t) => {
  const { ok, refused, cwd } = await start(t)
  python(
    cwd,
    'import docx, pptx',
    'd = docx.Document(); d.add_heading("Plan"); d.add_paragraph("One", "List Number"); d.add_paragraph("Gone")',
    'p = d.add_paragraph("9 m"); p.add_run("2").font.superscript = True',
    'row = d.add_table(1, 2).rows[0]; row.cells[0].text = "Rent"; row.cells[1].text = "500"',
    'd.sections[0].header.paragraphs[0].text = "Acme"; d.save("a.docx")',
    's = pptx.Presentation(); s.slides.add_slide(s.slide_layouts[0]).shapes.title.text = "Acme now"; s.save("b.pptx")',
  )
  const replace = (old_string, new_string) => ({ file_path: 'a.docx', old_string, new_string })
  for (const pair of [
    ['Plan', 'Plan\nIntro'],
    ['One\nGone', 'One\nTwo\nGone'],
    ['Gone\n', ''],
    ['m2', 'm3'],
    ['m3', 'm3 of sand'],
  ])
    await ok('search_replace', replace(...pair))
  assert.match(await refused('search_replace', replace('Rent\n500', 'Rent\nFood\n500')), /several cells/)
  assert.match(await ok('replace_in_files', { pattern: 'Acme', replacement: 'Apex' }), /2 matches in 2 files/)
  assert.equal(
    (await ok('read_file', { path: 'a.docx' })).replace(/^.*\n/, ''),
    '# Plan\nIntro\n1. One\n2. Two\n9 m<sup>3</sup> of sand\n| Rent | 500 |\n\n## Headers\nApex',
  )
  assert.equal(python(cwd, 'import pptx', 'print(pptx.Presentation("b.pptx").slides[0].shapes.title.text)'), 'Apex now')
})

test(
  'a changed cell takes the stored value from each formula that depends on it, and from no other',
  withPython,
  async (t) => {
    const { ok, refused, cwd } = await start(t)
    const formulas = [
      '=Jan!A1*2',
      '=A1+1',
      '=SUM(Jan:Mar!A1)',
      '=Rate',
      '=INDIRECT("Jan!A1")',
      '=Jan!B1',
      '=SUM(Mar!A:A)',
    ]
    python(
      cwd,
      'import openpyxl, zipfile',
      'from openpyxl.workbook.defined_name import DefinedName',
      'b = openpyxl.Workbook(); b.active.title = "Jan"; b.active.append([1, 2]); b.create_sheet("Mar").append([3])',
      `b.create_sheet("All").append(${JSON.stringify(formulas)}); b.defined_names["Rate"] = DefinedName("Rate", attr_text="Jan!$A$1")`,
      'b.calculation.fullCalcOnLoad = False; b.save("plain")',
      'for name in ["old", "a.xlsx"]:',
      ' with zipfile.ZipFile("plain") as a, zipfile.ZipFile(name, "w") as z:',
      '  for n in a.namelist(): z.writestr(n, a.read(n).replace(b"<v />", b"<v>77</v>").replace(b"<v></v>", b"<v>77</v>").replace(b"<v/>", b"<v>77</v>"))',
    )
    const before = snapshot(cwd)
    await ok('write_file', { path: 'a.xlsx', range: 'Jan!A1', content: '5', dry_run: true })
    assert.match(
      await refused('write_file', { path: 'a.xlsx', range: 'Jan!A1:B2', content: '5' }),
      /fills A1, and the range is A1:B2/,
    )
    assert.deepEqual(snapshot(cwd), before)
    assert.match(
      await ok('write_file', { path: 'a.xlsx', range: 'Jan!A1', content: '5' }),
      /A1: 1 → 5\n--- 5 formulas will be calculated/,
    )
    assert.equal(
      python(
        cwd,
        'import openpyxl',
        'b = openpyxl.load_workbook("a.xlsx", data_only=True)',
        'print(*[c.value for c in b["All"][1]], b.calculation.fullCalcOnLoad)',
      ),
      'None None None None None 77 77 True',
    )
    assert.equal(changedParts(cwd, 'a.xlsx'), 'xl/worksheets/sheet1.xml xl/worksheets/sheet3.xml xl/workbook.xml')
  },
)

test('cells set at random hold what was sent, and text stays text', withPython, async (t) => {
  const [random, { ok, refused, cwd }, expected] = [seeded(30), await start(t), {}]
  const values = {
    '00420': '00420',
    '-1.5': -1.5,
    '=1+1': '=1+1',
    4111111111111111: '4111111111111111',
    'a,"b"\nc': 'a,"b"\nc',
    TRUE: true,
    '': undefined,
    '12E3': '12E3',
    '<&>': '<&>',
  }
  for (let round = 0; round < 25; round++) {
    const [row, column, fields] = [
      1 + random(9),
      random(5),
      Array.from({ length: 1 + random(3) }, () => random(Object.keys(values))),
    ]
    const content = fields.map((field) => `"${field.replaceAll('"', '""')}"`).join(',')
    await ok('write_file', { path: 'a.xlsx', range: `My data!${'ABCDE'[column]}${row}`, content })
    fields.forEach((field, at) => (expected[`${'ABCDEFG'[column + at]}${row}`] = values[field]))
  }
  await ok('write_file', { path: 'a.xlsx', range: 'A10', content: '2026-03-09' })
  expected.A10 = '2026-03-09 00:00:00'
  const read = ['import openpyxl, json', 's = openpyxl.load_workbook("a.xlsx")["My data"]']
  const cells = python(
    cwd,
    ...read,
    'print(json.dumps({c.coordinate: c.value for r in s for c in r if c.value is not None and c.data_type != "f"}, default=str))',
  )
  assert.deepEqual(JSON.parse(cells), JSON.parse(JSON.stringify(expected)))
  assert.match(
    await refused('write_file', { path: 'a.xlsx', range: 'H1', content: '=SUM(A1,B1)', formulas: true }),
    /double quotes/,
  )
  await ok('write_file', { path: 'a.xlsx', range: 'H1', content: '"=IFS(A1,2)"\n=SUM(LEN(A1:A3))', formulas: true })
  assert.equal(python(cwd, ...read, 'print(s["H1"].value, s["H2"].value.t)'), '=_xlfn.IFS(A1,2) array')
})

test('a new Word file takes Markdown, and replaces one only by force', withPython, async (t) => {
  const { ok, refused, cwd } = await start(t)
  const content =
    '# Offer\n\nPay **40** for 5*3*2.\n\n3. Sign\n   - here\n\n| A | B |\n|---|---|\n| 1 | [x](https://example.com) |\n'
  await ok('write_file', { path: 'a.docx', content })
  assert.equal(
    python(
      cwd,
      'import docx',
      'd = docx.Document("a.docx")',
      'print(d.paragraphs[0].style.name, [r.text for r in d.paragraphs[1].runs if r.bold], d.tables[0].cell(1, 1).text)',
    ),
    "Heading 1 ['40'] x",
  )
  assert.match(
    await ok('read_file', { path: 'a.docx' }),
    /# Offer\nPay 40 for 5\*3\*2.\n3. Sign\n {2}- here\n\| A \| B \|/,
  )
  assert.match(await refused('write_file', { path: 'a.docx', content: 'New', mode: 'overwrite' }), /force/)
  await ok('write_file', { path: 'a.docx', content: 'New', force: true })
  assert.equal(python(cwd, 'import docx', 'print(docx.Document("a.docx").paragraphs[0].text)'), 'New')
})
