//! Integers in English words and Roman numerals, for `~R`.

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const POWERS: [(u32, &str); 7] = [
    (18, "quintillion"),
    (15, "quadrillion"),
    (12, "trillion"),
    (9, "billion"),
    (6, "million"),
    (3, "thousand"),
    (2, "hundred"),
];

pub(super) fn cardinal(number: i64) -> String {
    format!("{}{}", if number < 0 { "negative " } else { "" }, magnitude(number.unsigned_abs()))
}

fn magnitude(number: u64) -> String {
    let with_rest =
        |head: String, joint: &str, rest: u64| if rest == 0 { head } else { head + joint + &magnitude(rest) };
    match POWERS.iter().map(|&(power, name)| (10_u64.pow(power), name)).find(|&(unit, _)| number >= unit) {
        Some((unit, name)) => with_rest(format!("{} {name}", magnitude(number / unit)), " ", number % unit),
        None if number >= 20 => with_rest(TENS[number as usize / 10 - 2].to_owned(), "-", number % 10),
        None => SMALL.split(' ').nth(number as usize).unwrap_or_default().to_owned(),
    }
}

pub(super) fn ordinal(number: i64) -> String {
    let words = cardinal(number);
    let endings = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("ve", "fth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("y", "ieth"),
    ];
    let irregular = endings.iter().find_map(|(ending, new)| Some(words.strip_suffix(ending)?.to_owned() + new));
    irregular.unwrap_or(words + "th")
}

/// With `subtractive`, four is `IV`; without, `IIII`.
pub(super) fn roman(mut number: i64, subtractive: bool) -> Option<String> {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let numerals = "M CM D CD C XC L XL X IX V IV I"
        .split(' ')
        .zip(values)
        .filter(|(numeral, _)| subtractive || numeral.len() == 1);
    (1..5000).contains(&number).then(|| {
        numerals
            .map(|(numeral, value)| {
                let count = number / value;
                number %= value;
                numeral.repeat(count as usize)
            })
            .collect()
    })
}
