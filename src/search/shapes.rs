//! Well-known shapes of keys and tokens. Each has a prefix of its issuer's, so ordinary text has none.

/// `T` is a letter of a token, and `A` a letter or a digit.
const SHAPES: [&str; 27] = [
    // OpenAI, Anthropic, DeepSeek, OpenRouter, Moonshot and many who copy them
    "sk-T{20,}",
    // Stripe
    "(?:[sr]k_(?:live|test)|whsec)_A{20,}",
    // Google: API keys, access tokens and client secrets
    "AIzaT{35}",
    r"ya29\.T{30,}",
    "GOCSPX-T{28}",
    // AWS and Alibaba Cloud: key ids. Their secret halves have no shape
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"LTAIA{16,20}\b",
    // GitHub and GitLab
    "gh[pousr]_A{36,}",
    "github_pat_T{50,}",
    r"gl(?:pat|ptt|rt|dt)-T{20,}(?:\.A{2}\.A{9})?",
    // Slack, and its and Discord's webhooks
    "(?:xox[abeprs]|xapp)-T{20,}",
    r"https://hooks\.slack\.com/services/A{8,}/A{8,}/A{20,}",
    r"https://discord(?:app)?\.com/api/webhooks/[0-9]{17,}/T{60,}",
    // Telegram's bots
    "[0-9]{8,10}:AAT{33}",
    // Hugging Face, Groq, xAI, Perplexity, Replicate, NVIDIA and Tavily
    "(?:hf|gsk|r8)_A{30,}",
    "(?:xai|pplx|nvapi|tvly)-T{30,}",
    // npm, PyPI and Docker Hub
    "npm_A{36}",
    "pypi-AgET{50,}",
    "dckr_pat_T{27,}",
    // SendGrid, Shopify, DigitalOcean, Linear and Notion
    r"SG\.T{22}\.T{43}",
    "shp(?:at|ca|pa|ss)_A{32}",
    "do[opr]_v1_A{64}",
    "(?:lin_api|ntn)_A{40,}",
    // Tailscale and age
    "tskey-T{30,}",
    "AGE-SECRET-KEY-1A{58}",
    // A JSON Web Token
    r"eyJT{10,}\.eyJT{10,}\.T{16,}",
    // A private key in PEM. Between its borders, only lines of it, which a tool may have numbered: a mention of them takes no prose along.
    r"-----BEGIN [0-9A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|\d+(?:\t|\xE2\x86\x92))+(?:[\w-]+: [\w,-]+\s+)*[0-9A-Za-z+/]{40}(?:[0-9A-Za-z+/=\s]|\\[nr]|\xE2\x86\x92)*-----END [0-9A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
];

pub(super) fn source() -> String {
    let (pem, tokens) = SHAPES.split_last().expect("there are shapes");
    format!("(?-u){}|{pem}", tokens.join("|").replace("T{", "[0-9A-Za-z_-]{").replace("A{", "[0-9A-Za-z]{"))
}

/// Whether a word of that many letters mixes digits with letters, or has capitals all through it.
pub(crate) fn has_random_word(text: &[u8], letters: usize) -> bool {
    text.split(|it| !it.is_ascii_alphanumeric()).filter(|word| word.len() >= letters).any(|word| {
        let [digits, capitals, small] = [u8::is_ascii_digit, u8::is_ascii_uppercase, u8::is_ascii_lowercase]
            .map(|is_kind| word.iter().filter(|it| is_kind(it)).count());
        (digits > 0 && digits < word.len()) || (capitals > 2 && small > 0)
    })
}

/// False for the end of a word, as in `task-…`, and for a placeholder, such as `sk-your-api-key-goes-here`.
pub(super) fn is_key(before: &[u8], found: &[u8]) -> bool {
    // An escape, a terminal's colour and the path of Telegram's API all end in a letter or a digit.
    let begins_word = match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'b', b'o', b't'] => true,
        [.., b'[' | b'0'..=b'9', b'm' | b'K'] => before.iter().rev().take(12).any(|it| *it == b'['),
        [.., last] => !last.is_ascii_alphanumeric() || found.starts_with(b"-"),
        [] => true,
    };
    let is_id = found.iter().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit());
    begins_word && (is_id || has_random_word(found, 12))
}
