// The results as a table and a chart.

/** @typedef {{ measure: string, ours: number, unit: string, limit: number, peer?: [string, number], others?: string }} Row */

/** @type {(value: number) => string} */
const figure = (value) => value.toFixed(value < 20 && !Number.isInteger(value) ? 1 : 0)

/** @type {(row: Row) => string} */
export function tableRow({ measure, ours, unit, limit, peer, others = '' }) {
  const beside = [peer && `${peer[0]} ${figure(peer[1])} ms`, others].filter(Boolean).join('; ')
  const ratio = peer ? `${(ours / peer[1]).toFixed(2)}×` : ''
  return `| ${measure} | ${figure(ours)} ${unit} | ${figure(limit)}${ours <= limit ? '' : ', **missed**'} | ${ratio} | ${beside} |`.replace(
    ' %',
    '%',
  )
}

export const TABLE_HEAD = '| Measure | Ours | Target, at most | Ratio | Beside |\n|---|---|---|---|---|'

/** @type {(rows: Row[]) => string} each time as a share of its peer's */
export function chart(rows) {
  const timed = rows.flatMap(({ measure, ours, peer }) =>
    peer && peer[0] !== 'bare Node' ? [{ measure, ratio: ours / peer[1], peer: peer[0] }] : [],
  )
  const [left, unit, step] = [310, 260, 20]
  const height = timed.length * step + 50
  const bars = timed.map(({ measure, ratio, peer }, index) => {
    const [y, width] = [36 + index * step, Math.max(1, Math.min(ratio, 1.6) * unit)]
    return `<text x="${left - 8}" y="${y + 11}" text-anchor="end">${measure}</text>
<rect x="${left}" y="${y}" width="${width.toFixed(0)}" height="14" fill="${ratio <= 1 ? '#2b7a78' : '#c8763a'}"/>
<text x="${(left + width + 6).toFixed(0)}" y="${y + 11}">${ratio.toFixed(2)}× ${peer}</text>`
  })
  return `<svg xmlns="http://www.w3.org/2000/svg" width="840" height="${height}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="white"/>
<text x="${left + unit}" y="20" text-anchor="middle">the peer's time (shorter is faster)</text>
<line x1="${left + unit}" x2="${left + unit}" y1="28" y2="${height - 10}" stroke="#bbb"/>
${bars.join('\n')}
</svg>
`
}
