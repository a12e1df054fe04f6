import { catalog, selectTools } from '../../js/catalog'
import { entry, typings } from './api'
import { platformPackages, registryManifest, smitheryManifest } from './packages'
import { claudeCodePlugin } from './plugin'
import { reference } from './reference'

export function generatedFiles(): Record<string, string> {
  const tools = catalog({ withOutputs: true })
  return {
    'index.js': entry(tools),
    'index.d.ts': typings(tools),
    'docs/tools.md': reference(tools),
    'server.json': registryManifest,
    'smithery/manifest.json': smitheryManifest(selectTools(tools, {})),
    ...platformPackages(),
    ...claudeCodePlugin(),
  }
}
