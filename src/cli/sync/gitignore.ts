import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { foldersUpFrom } from "../../dev/local/package-root.ts";

interface Layer {
  folder: string;
  rules: Ignore;
}

function newRules(): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

function readLayer(folder: string, name: string): Layer[] {
  const file = path.join(folder, name);
  if (!existsSync(file)) return [];
  return [{ folder, rules: newRules().add(new TextDecoder().decode(readFileSync(file))) }];
}

function relativeTo({ folder }: Layer, file: string, isFolder: boolean): string {
  return path.relative(folder, file).replaceAll(path.sep, "/") + (isFolder ? "/" : "");
}

/** The ignore files that apply inside one folder. As in git, the nearest that has a say decides. */
export class GitIgnore {
  readonly #layers: Layer[];

  private constructor(layers: Layer[]) {
    this.#layers = layers;
  }

  /** For a folder, with the rules of the repository that it is in. */
  static at(folder: string): GitIgnore {
    const folders = foldersUpFrom(folder);
    const top = folders.find((one) => existsSync(path.join(one, ".git"))) ?? folder;
    const atTop = new GitIgnore([...readLayer(top, ".gitignore"), ...readLayer(top, ".git/info/exclude")]);
    return folders.slice(0, folders.indexOf(top)).reduceRight((above, one) => above.enter(one), atTop);
  }

  /** For a subfolder. Once it is entered, a rule that names the folder itself no longer hides its files. */
  enter(folder: string): GitIgnore {
    const inherited = this.#layers.map((layer) => {
      const relative = relativeTo(layer, folder, true);
      if (!layer.rules.ignores(relative)) return layer;
      const exception = `!/${relative.replace(/[\\*?[\]]/g, "\\$&")}`;
      return { ...layer, rules: newRules().add(layer.rules).add(exception) };
    });
    return new GitIgnore([...readLayer(folder, ".gitignore"), ...inherited]);
  }

  ignores(file: string, isFolder: boolean): boolean {
    for (const layer of this.#layers) {
      const { ignored, unignored } = layer.rules.test(relativeTo(layer, file, isFolder));
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}
