//! What folding does beyond Unicode's own algorithms, so that words match as people type them.

use crate::text::unicode::in_ranges;

/// Signs that follow a name, and that NFKC would add to it as letters.
const TRADEMARKS: &[(u32, u32)] = &[(0x2120, 0x2120), (0x2122, 0x2122), (0x1_F16A, 0x1_F16C)];

/// Signs that stand for a word or a number of their own: fractions, the rupee, "a/c", "c/o", "No",
/// "TEL", "FAX", and numbers in circles. Under NFKC alone, 1½ would begin with 11.
const SEPARATE: &[(u32, u32)] = &[
    (0x00BC, 0x00BE),
    (0x20A8, 0x20A8),
    (0x2100, 0x2101),
    (0x2105, 0x2106),
    (0x2116, 0x2116),
    (0x2121, 0x2121),
    (0x213B, 0x213B),
    (0x2150, 0x215F),
    (0x2189, 0x2189),
    (0x2460, 0x2473),
    (0x2488, 0x249B),
    (0x24EA, 0x24EA),
    (0x3251, 0x325F),
    (0x32B1, 0x32BF),
];

/// Turns a trademark sign into a space, and puts spaces round a sign that stands for a word.
pub fn separate_signs(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    text.flat_map(|c| match c.into() {
        code if in_ranges(TRADEMARKS, code) => [Some(' '), None, None],
        code if in_ranges(SEPARATE, code) => [Some(' '), Some(c), Some(' ')],
        _ => [Some(c), None, None],
    })
    .flatten()
}

/// Replaces the Latin letters that Unicode does not decompose: those with a stroke, a hook or a
/// tail, ligatures, and the letters of living alphabets that have a usual spelling in ASCII.
pub fn plain_letters(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    text.flat_map(|c| {
        let plain = plain_letter(c);
        plain.chars().chain(plain.is_empty().then_some(c))
    })
}

/// The ASCII spelling of such a letter, or an empty string for any other character.
fn plain_letter(c: char) -> &'static str {
    match c {
        'ᶏ' | 'ⱥ' => "a",
        'Ⱥ' => "A",
        'æ' => "ae",
        'Æ' => "AE",
        'ƀ' | 'ƃ' | 'ɓ' | 'ᵬ' | 'ᶀ' | 'ꞗ' => "b",
        'Ɓ' | 'Ƃ' | 'Ƀ' | 'Ꞗ' => "B",
        'ƈ' | 'ȼ' | 'ɕ' | 'ꞓ' | 'ꞔ' => "c",
        'Ƈ' | 'Ȼ' | 'Ꞓ' | 'Ꞔ' => "C",
        'ð' | 'đ' | 'ƌ' | 'ȡ' | 'ɖ' | 'ɗ' | 'ᵭ' | 'ᶁ' | 'ᶑ' | 'ꟈ' => "d",
        'Ð' | 'Đ' | 'Ɖ' | 'Ɗ' | 'Ƌ' | 'Ꟈ' => "D",
        'ǝ' | 'ə' | 'ɛ' | 'ɇ' | 'ᶒ' | 'ⱸ' => "e",
        'Ǝ' | 'Ə' | 'Ɛ' | 'Ɇ' => "E",
        'ƒ' | 'ᵮ' | 'ᶂ' | 'ꞙ' => "f",
        'Ƒ' | 'Ꞙ' => "F",
        'ǥ' | 'ɠ' | 'ᶃ' | 'ꞡ' => "g",
        'Ɠ' | 'Ǥ' | 'Ꞡ' => "G",
        'ħ' | 'ɦ' | 'ⱨ' | 'ꞕ' => "h",
        'Ħ' | 'Ⱨ' | 'Ɦ' => "H",
        'ı' | 'ɨ' | 'ᶖ' => "i",
        'Ɨ' => "I",
        'ȷ' | 'ɉ' | 'ɟ' | 'ʄ' | 'ʝ' => "j",
        'Ɉ' | 'Ʝ' => "J",
        'ƙ' | 'ᶄ' | 'ⱪ' | 'ꝁ' | 'ꝃ' | 'ꝅ' | 'ꞣ' => "k",
        'Ƙ' | 'Ⱪ' | 'Ꝁ' | 'Ꝃ' | 'Ꝅ' | 'Ꞣ' => "K",
        'ł' | 'ƚ' | 'ȴ' | 'ɫ' | 'ɬ' | 'ɭ' | 'ᶅ' | 'ⱡ' | 'ꝉ' | 'ꞎ' => "l",
        'Ł' | 'Ƚ' | 'Ⱡ' | 'Ɫ' | 'Ꝉ' | 'Ɬ' => "L",
        'ɱ' | 'ᵯ' | 'ᶆ' => "m",
        'Ɱ' => "M",
        'ŋ' | 'ƞ' | 'ȵ' | 'ɲ' | 'ɳ' | 'ᵰ' | 'ᶇ' | 'ꞑ' | 'ꞥ' => "n",
        'Ŋ' | 'Ɲ' | 'Ƞ' | 'Ꞑ' | 'Ꞥ' => "N",
        'ø' | 'ɔ' | 'ɵ' | 'ⱺ' | 'ꝋ' | 'ꝍ' => "o",
        'Ø' | 'Ɔ' | 'Ɵ' | 'Ꝋ' | 'Ꝍ' => "O",
        'œ' => "oe",
        'Œ' => "OE",
        'ƥ' | 'ᵱ' | 'ᵽ' | 'ᶈ' | 'ꝑ' | 'ꝓ' | 'ꝕ' => "p",
        'Ƥ' | 'Ᵽ' | 'Ꝑ' | 'Ꝓ' | 'Ꝕ' => "P",
        'ɋ' | 'ʠ' | 'ꝗ' | 'ꝙ' => "q",
        'Ɋ' | 'Ꝗ' | 'Ꝙ' => "Q",
        'ɍ' | 'ɼ' | 'ɽ' | 'ɾ' | 'ᵲ' | 'ᵳ' | 'ᶉ' | 'ꞧ' => "r",
        'Ɍ' | 'Ɽ' | 'Ꞧ' => "R",
        'ȿ' | 'ʂ' | 'ᵴ' | 'ᶊ' | 'ꞩ' | 'ꟊ' => "s",
        'Ȿ' | 'Ꞩ' | 'Ʂ' | 'Ꟊ' => "S",
        'ß' => "ss",
        'ẞ' => "SS",
        'ŧ' | 'ƫ' | 'ƭ' | 'ȶ' | 'ʈ' | 'ᵵ' | 'ⱦ' => "t",
        'Ŧ' | 'Ƭ' | 'Ʈ' | 'Ⱦ' => "T",
        'þ' => "th",
        'Þ' => "TH",
        'ʉ' | 'ᶙ' | 'ꞹ' => "u",
        'Ʉ' | 'Ꞹ' => "U",
        'ʋ' | 'ᶌ' | 'ⱱ' | 'ⱴ' | 'ꝟ' => "v",
        'Ʋ' | 'Ꝟ' => "V",
        'ⱳ' => "w",
        'Ⱳ' => "W",
        'ᶍ' => "x",
        'ƴ' | 'ɏ' | 'ỿ' => "y",
        'Ƴ' | 'Ɏ' | 'Ỿ' => "Y",
        'ƶ' | 'ȥ' | 'ɀ' | 'ʐ' | 'ʑ' | 'ᵶ' | 'ᶎ' | 'ⱬ' => "z",
        'Ƶ' | 'Ȥ' | 'Ⱬ' | 'Ɀ' | 'Ᶎ' => "Z",
        _ => "",
    }
}
