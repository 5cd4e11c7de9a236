const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Left out of the index, unless they are in capitals, as IT is. A change needs a new version of the index. */
export const STOP_WORDS =
  setOf(`a about am an and any are as at be been but by can could did do does for from get
had has have how i if im in into is it its me my of on or our should so that the their them then there these they this
to was we were what when where which who why will with would you your`);

/**
 * What people say around a question, without accents. A query loses these if it has other words. They stay in the
 * index, so the list can change freely.
 */
export const SMALL_TALK =
  setOf(`afternoon again anybody anyone anything appreciate awesome bye cheers cool doing dont
evening everyone everybody team joke later weekend folks going good goodbye got gotta great guys haha hello hey hi hiya hmm howdy just kinda know lol
morning much nice nope oh ok okay oski perfect please pls really sorry sounds sure tell thank thanks thats thx ty u
us wanna whats wondering wow yeah yep yes
bitte danke darf die habe haben hat hoch im man mein meine mir muss viel viele von was zu das dem den der ein eine es fur gibt guten hallo ich ist kann morgen sind und welche wann wer wie wir wo
ai au avons bonjour ce comment dans il mes mon nous peut puis quelles quels combien de des du est et je la le les merci ou pour quand que quel quelle qui salut sont un une
buenos como cuantas cuantos hay mi tengo cual cuando cuanto del donde el en gracias hola las los para por puedo una
什么 怎么 如何 多少 可以 是 的 了 吗 呢 我 我们 请问 你好 谢谢 何 教え こんにちは ありがとう`);

/** A query with no other words than these names no subject. */
export const VAGUE_WORDS =
  setOf(`able actually after already also always back before best brand come else even ever
find first give go grab happen here instead keep let like long look lot make many maybe mean might must need new next now
off once only other out own possible put quickest right said same say see should some someone something still stuff
supposed take thing things think time today too try up use using very want way while without work`);
