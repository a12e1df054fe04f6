// Reads workbooks of 200,000 rows and of ten times that, in new servers. Linux only.
// Needs PyPI's xlsxwriter, which like Excel keeps the text in one shared table.
import assert from 'node:assert/strict'
import { cached, exec } from './corpora.mjs'
import { connect, familyOf, memoryMb, OURS, timed } from './servers.mjs'

const ROWS = 200_000
const WRITER = `import sys, xlsxwriter
with xlsxwriter.Workbook('orders.xlsx') as book:
    for part in range(int(sys.argv[1])):
        sheet = book.add_worksheet()
        for row in range(${ROWS}):
            sheet.write_row(row, 0, [part * ${ROWS} + row + 1, f'customer {row % 50_000}', row * 0.25, f'item {row % 900}', row % 7])`

console.log('| Rows | The first page | The last rows | Peak memory, all processes |\n|---|---|---|---|')
for (const sheets of [1, 10]) {
  const cwd = cached(`workbook of ${sheets}`, (folder) => exec(folder, 'python3', '-c', WRITER, `${sheets}`))
  const server = await connect(OURS, cwd)
  const first = await timed(() => server.call('read_file', { path: 'orders.xlsx' }))
  const range = `Sheet${sheets}!A${ROWS - 9}:E${ROWS}`
  const last = await timed(() => server.call('read_file', { path: 'orders.xlsx', range }))
  assert.match(first.value, /customer 0\b/)
  assert.ok(last.value.includes(`${sheets * ROWS}`), last.value)
  if (sheets === 1) assert.match(await server.call('read_file', { path: 'orders.xlsx', offset: -5 }), /customer 49999/)
  const memory = familyOf(server.pid).reduce((sum, pid) => sum + memoryMb(pid, 'VmHWM'), 0)
  console.log(`| ${sheets * ROWS} | ${first.ms.toFixed(0)} ms | ${last.ms.toFixed(0)} ms | ${memory.toFixed(0)} MB |`)
  await server.close()
}
