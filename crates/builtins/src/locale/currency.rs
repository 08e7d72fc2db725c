//! Currencies as CLDR gives them for en-US, by their upper-case ISO 4217 codes.

pub fn fraction_digits(code: &str) -> i16 {
    const WHOLE: &str = "ADP AFN ALL BIF BYR CLP COP DJF ESP GNF HUF IDR IQD IRR ISK ITL JPY KMF KPW \
        KRW LAK LBP LUF MGA MGF MMK MRO PKR PYG RWF SLL SOS STD SYP TMM TRL UGX UYI VND VUV XAF XOF \
        XPF YER ZMK ZWD";
    match code {
        "BHD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        "CLF" | "UYW" => 4,
        _ if WHOLE.contains(code) => 0,
        _ => 2,
    }
}

pub fn symbol(code: &str) -> &str {
    match code {
        "AUD" => "A$",
        "BRL" => "R$",
        "CAD" => "CA$",
        "CNY" => "CN¥",
        "EUR" => "€",
        "GBP" => "£",
        "HKD" => "HK$",
        "ILS" => "₪",
        "INR" => "₹",
        "JPY" => "¥",
        "KRW" => "₩",
        "MXN" => "MX$",
        "NZD" => "NZ$",
        "PHP" => "₱",
        "TWD" => "NT$",
        "USD" => "$",
        "VND" => "₫",
        "XAF" => "FCFA",
        "XCD" => "EC$",
        "XCG" => "Cg.",
        "XOF" => "F\u{202F}CFA",
        "XPF" => "CFPF",
        "XXX" => "¤",
        _ => code,
    }
}

/// Known for the common currencies only.
pub fn narrow_symbol(code: &str) -> Option<&str> {
    Some(match code {
        "AUD" | "CAD" | "CLP" | "HKD" | "MXN" | "NZD" | "SGD" | "TWD" | "USD" => "$",
        "CNY" | "JPY" => "¥",
        "CZK" => "Kč",
        "DKK" | "NOK" | "SEK" => "kr",
        "HUF" => "Ft",
        "IDR" => "Rp",
        "PLN" => "zł",
        "RUB" => "₽",
        "THB" => "฿",
        "TRY" => "₺",
        "UAH" => "₴",
        "ZAR" => "R",
        "AED" | "BRL" | "CHF" | "EUR" | "GBP" | "ILS" | "INR" | "KRW" | "KWD" | "PHP" | "SAR"
        | "VND" => symbol(code),
        _ => return None,
    })
}
