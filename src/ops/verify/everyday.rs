//! Words so common in a chat that a sentence made of them tells nothing of whose it is.

use std::collections::HashSet;
use std::sync::LazyLock;

const WORDS: &str = "a about afternoon again ahead all am an and any anything are assist at awesome be bye can \
    continue cool could day do doing done else evening fine for from get glad go going good goodbye got great happy \
    have hello help here hey hi how i if in is it just know let like ll lot m me morning much my need nice night no \
    not now of ok okay on one perfect please problem proceed re ready really s see so sorry sounds sure t test thank \
    thanks that the there this to today try up ve very want was we welcome well what will with would yeah yes you your \
    bien bitte bonjour buenos como danke dias días estas estás favor gracias guten hallo hola merci morgen obrigado \
    olá por salut tag добрый день дела как пожалуйста привет спасибо";

/// In scripts that put no spaces between words. The longer come first.
const UNSPACED: &str = "有什么可以帮 おはようございます ありがとうございます こんにちは ありがとう お願いします 안녕하세요 감사합니다 \
    早上好 下午好 晚上好 没问题 不客气 你好 您好 谢谢 好的 在吗 请问 继续 再见 测试 今天 可以 需要 帮助 一下 \
    我 你 您 请 的 吗 呢 了 啊 很 是";

/// The letters and digits of a text that are in no everyday word.
pub(super) fn without(text: &str) -> String {
    static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split_whitespace().collect());
    let unspaced = UNSPACED.split_whitespace().take(if text.is_ascii() { 0 } else { usize::MAX });
    let text = unspaced.fold(text.to_lowercase(), |text, word| text.replace(word, " "));
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !COMMON.contains(word)).collect()
}
