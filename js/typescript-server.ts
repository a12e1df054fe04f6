// Finds the program of the package's own TypeScript. Its Node wrapper would cost 42 MB of memory.
import fs from 'node:fs'
import path from 'node:path'
import { optionalDependencies } from '../package.json'

const PLATFORM_PACKAGE = `@typescript/typescript-${process.platform}-${process.arch}`

/** `require.resolve` would load Node's reader of `exports`, which slows every start. */
const installedIn = (folders: string[], name: string): string | undefined =>
  folders.map((folder) => path.join(folder, name)).find((folder) => fs.existsSync(folder))

/** Nothing if it is not installed, or if what resolves is some project's other version. */
export function typescriptServer(): string | undefined {
  try {
    const folders = require.resolve.paths('typescript') ?? []
    const link = installedIn(folders, 'typescript')
    if (!link) return undefined
    // pnpm puts a package's dependencies beside its real folder.
    const wrapper = fs.realpathSync(link)
    const own = installedIn([path.join(wrapper, 'node_modules'), path.dirname(wrapper), ...folders], PLATFORM_PACKAGE)
    const version = own && JSON.parse(fs.readFileSync(path.join(own, 'package.json'), 'utf8')).version
    if (!own || version !== optionalDependencies.typescript) return undefined
    return path.join(own, 'lib', process.platform === 'win32' ? 'tsc.exe' : 'tsc')
  } catch {
    return undefined
  }
}
