import path from "node:path";
import { API, type Checker, SignatureKind, SymbolFlags, type Type } from "typescript/sync";

/** The platform's own types, which a user's project has too. */
const GLOBALS = new Set(["AbortSignal", "ReadableStream", "Uint8Array"]);

/**
 * Declares each type that `file` exports, written out in full. The compiler's own declarations would
 * lead to the schemas that they are inferred from, and so to zod and the Worker's source.
 */
export function declarePlainly(file: string): string {
  const api = new API({ cwd: process.cwd() });
  try {
    const [project] = api.createSnapshot({ openProjects: [path.resolve("tsconfig.json")] }).getProjects();
    const module = project?.checker.getSymbolOfSourceFile(path.resolve(file));
    if (!project || !module) throw new Error(`${file} is not in the project.`);
    const { checker } = project;
    const declarations = checker.getExportsOfModule(module).map((exported) => {
      const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const type = spell(checker, checker.getDeclaredTypeOfSymbol(symbol), []);
      return `${comment(symbol.getDocumentationComment(checker))}export type ${exported.name} = ${type};\n`;
    });
    return declarations.join("\n");
  } finally {
    api.close();
  }
}

function comment(text: string, indent = ""): string {
  return text && `${indent}/** ${text} */\n`;
}

/** `outer` holds the object types that this one is a part of. */
function spell(checker: Checker, type: Type, outer: Type[]): string {
  const fail = (why: string): never => {
    throw new Error(`The client's type ${checker.typeToString(type)} ${why}, so it cannot be written out.`);
  };
  if (type.isErrorType() || type.isTypeParameter()) fail("is unknown or generic");
  if (outer.includes(type)) fail("holds itself");
  const spellAll = (types: readonly Type[]): string[] => types.map((one) => spell(checker, one, outer));
  if (type.isUnionType()) return spellAll(type.getTypes()).join(" | ").replace("false | true", "boolean");
  if (type.isIntersectionType()) return `(${spellAll(type.getTypes()).join(") & (")})`;
  if (!type.isObjectType()) return checker.typeToString(type);
  const name = type.getSymbol()?.name ?? "";
  if (GLOBALS.has(name)) return checker.typeToString(type);
  if (type.isTupleType()) return `[${spellAll(checker.getTypeArguments(type)).join(", ")}]`;
  if (type.isTypeReference() && checker.isArrayType(type)) {
    return `${name}<${spellAll(checker.getTypeArguments(type))}>`;
  }
  if (checker.getSignaturesOfType(type, SignatureKind.Call).length > 0) fail("is a function");

  const indent = "  ".repeat(outer.length + 1);
  const spellPart = (part: Type): string => spell(checker, part, [...outer, type]);
  const fields = checker.getPropertiesOfType(type).map((field) => {
    const key = `${JSON.stringify(field.name)}${field.flags & SymbolFlags.Optional ? "?" : ""}`;
    const about = comment(field.getDocumentationComment(checker), indent);
    return `${about}${indent}${key}: ${spellPart(checker.getTypeOfSymbol(field))};\n`;
  });
  const others = checker
    .getIndexInfosOfType(type)
    .map(({ keyType, valueType }) => `${indent}[key: ${spellPart(keyType)}]: ${spellPart(valueType)};\n`);
  return `{\n${[...fields, ...others].join("")}${indent.slice(2)}}`;
}
