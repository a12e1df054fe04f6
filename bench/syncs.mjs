// How often a change waits for the disk before its reply. Needs strace.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { connect, OURS, scratch } from './servers.mjs'

/** @type {() => Promise<import('./report.mjs').Row[]>} */
export async function syncs() {
  const [cwd, log] = [scratch(), path.join(scratch(), 'calls')]
  const trace = ['-f', '-qq', '-e', 'trace=fsync,fdatasync,syncfs', '-e', 'signal=none', '-o', log, process.execPath]
  const server = await connect({ command: 'strace', args: [...trace, ...OURS.args, '--language-servers', 'off'] }, cwd)
  const soFar = () => fs.readFileSync(log, 'utf8').match(/sync(fs)?\(/g)?.length ?? 0
  /** @type {(files: number) => Promise<number>} */
  const ofChange = async (files) => {
    const folder = fs.mkdtempSync(path.join(cwd, 'd'))
    for (let file = 0; file < files; file++) fs.writeFileSync(path.join(folder, `${file}.txt`), `old ${file}\n`)
    // Where much else waits to be written, a small change syncs each of its files instead.
    execFileSync('sync')
    const before = soFar()
    await server.call('replace_in_files', { path: folder, pattern: 'old', replacement: 'new' })
    if (fs.readFileSync(path.join(folder, '0.txt'), 'utf8') !== 'new 0\n') throw new Error('Nothing was changed.')
    return soFar() - before
  }
  // The first change makes the journal's folders.
  await ofChange(1)
  const [one, hundred, thousand] = [await ofChange(1), await ofChange(100), await ofChange(1000)]
  await server.close()
  return [
    { measure: 'Waits for the disk in a change to one file', ours: one, unit: 'syncs', limit: 2 },
    {
      measure: 'The same for 1,000 files',
      ours: thousand,
      unit: 'syncs',
      limit: hundred,
      others: `100 files ${hundred}`,
    },
  ]
}
