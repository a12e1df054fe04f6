// Builds small documents, and runs Python's readers on them.
import { execFileSync } from 'node:child_process'
import zlib from 'node:zlib'
import { PYTHON } from './helpers.mjs'

export const python = (cwd, ...lines) =>
  execFileSync(PYTHON, ['-X', 'utf8', '-c', lines.join('\n')], { cwd, encoding: 'utf8' })
    .replaceAll('\r\n', '\n')
    .trim()

function littleEndian(...fields) {
  return Buffer.concat(fields.map(([size, value]) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size)))
}

/** An entry is its content, or [content, Unix mode]. */
export function zip(entries) {
  const [files, listing] = [[], []]
  for (const [path, entry] of Object.entries(entries)) {
    const [content, mode = 0] = Array.isArray(entry) ? entry : [entry]
    const [name, data] = [Buffer.from(path), Buffer.from(content)]
    const sum = zlib.gzipSync(data).subarray(-8, -4)
    const facts = Buffer.concat([
      littleEndian([2, 20], [2, 0x800], [2, 0], [4, 0x5021_0000]),
      sum,
      littleEndian([4, data.length], [4, data.length], [2, name.length], [2, 0]),
    ])
    listing.push(
      Buffer.from('PK\x01\x02\x14\x03'),
      facts,
      littleEndian([6, 0], [4, mode * 0x10000], [4, Buffer.concat(files).length]),
      name,
    )
    files.push(Buffer.from('PK\x03\x04'), facts, name, data)
  }
  const [count, body, index] = [Object.keys(entries).length, Buffer.concat(files), Buffer.concat(listing)]
  return Buffer.concat([
    body,
    index,
    Buffer.from('PK\x05\x06'),
    littleEndian([4, 0], [2, count], [2, count], [4, index.length], [4, body.length], [2, 0]),
  ])
}

const SCHEMAS = 'http://schemas.openxmlformats.org'
const RELATED = `${SCHEMAS}/officeDocument/2006/relationships`
const links = (all) =>
  `<Relationships>${Object.entries(all)
    .map(
      ([kind, to]) =>
        `<Relationship Id="${kind}" Type="${RELATED}/${kind}" Target="${to}"${to.includes(':') ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`

/** Its parts have unusual names. Each of `related` has its kind as its id. */
function office(main, related = {}, parts = {}) {
  return zip({
    '_rels/.rels': links({ officeDocument: 'a/main.xml' }),
    'a/main.xml': main,
    'a/_rels/main.xml.rels': links(related),
    ...parts,
  })
}

export const run = (text, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`
export const word = (body, ...more) =>
  office(
    `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:r="${RELATED}"><w:body>${body}</w:body></w:document>`,
    ...more,
  )

/** Style N has the Nth format. */
export function workbook(sheet, formats = []) {
  const codes = formats.map((code, index) => `<numFmt numFmtId="${200 + index}" formatCode='${code}'/>`)
  const styles = formats.map((_, index) => `<xf numFmtId="${200 + index}"/>`)
  return office(
    `<workbook xmlns:r="${RELATED}"><sheets><sheet name="Data" r:id="worksheet"/></sheets></workbook>`,
    { worksheet: '../b/cells.xml', styles: '/looks.xml' },
    {
      'b/cells.xml': `<worksheet>${sheet}</worksheet>`,
      'looks.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf/>${styles.join('')}</cellXfs></styleSheet>`,
    },
  )
}

/** Each page is its content. The font H is Helvetica, and so is U, whose letters from `a` on stand for `others`. */
export function pdf(pages, others = '?') {
  const stream = (text) => `<</Length ${text.length}>>stream\n${text}\nendstream`
  const pairs = [...others].map(
    (it, index) => `<${(97 + index).toString(16)}> <${it.charCodeAt(0).toString(16).padStart(4, '0')}>`,
  )
  const font = '/Type/Font/Subtype/Type1/BaseFont/Helvetica'
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ')}]/MediaBox[0 0 400 600]/Resources<</Font<</H<<${font}>>/U<<${font}/ToUnicode 3 0 R>>>>>>>>`,
    stream(
      `begincmap 1 begincodespacerange <00> <ff> endcodespacerange ${pairs.length} beginbfchar ${pairs.join(' ')} endbfchar endcmap`,
    ),
    ...pages.flatMap((content, index) => [
      `<</Type/Page/Parent 2 0 R/Contents ${5 + 2 * index} 0 R>>`,
      stream(content),
    ]),
  ]
  let [body, table] = ['%PDF-1.5\n', '0000000000 65535 f \n']
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  return `${body}xref\n0 ${objects.length + 1}\n${table}trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`
}

export const drawn = (x, y, text, font = 'H') => `BT /${font} 10 Tf ${x} ${y} Td (${text}) Tj ET `
