//! JSON text to values.

use isocov_vm::{
    Array, Chars, IntoKey, Intrinsic, JsResult, JsString, Object, PropertyKey, RootedVec,
    StringBuilder, Throw, Value, Vm, with_units,
};

use super::revive::Records;
use super::{Unit, syntax_error};

pub(super) fn parse(
    vm: &mut Vm,
    source: JsString,
    records: Option<&mut Records>,
) -> JsResult<Value> {
    with_units!(source.chars(vm), |text| Parser::new(vm, text, records).document(vm))
}

struct Parser<'a, U> {
    text: &'a [U],
    position: usize,
    object_prototype: Object,
    /// The contents of the containers that are still open, so that each is made at its final size.
    values: RootedVec,
    keys: RootedVec<PropertyKey>,
    unescaped: StringBuilder,
    records: Option<&'a mut Records>,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn new(vm: &Vm, text: &'a [U], records: Option<&'a mut Records>) -> Self {
        Parser {
            text,
            position: 0,
            object_prototype: vm.intrinsic(Intrinsic::ObjectPrototype),
            values: RootedVec::with_capacity(vm, 8),
            keys: RootedVec::with_capacity(vm, 8),
            unescaped: StringBuilder::default(),
            records,
        }
    }

    fn document(&mut self, vm: &mut Vm) -> JsResult<Value> {
        let value = self.value(vm)?;
        self.skip_space();
        if self.position < self.text.len() {
            return Err(self.error(vm, "Unexpected non-whitespace character after"));
        }
        Ok(value)
    }

    /// The next unit, with 0xFF for a wide one and 0 for the end.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.position).map_or(0, |&unit| unit.into().min(0xFF) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        // Adding the comparison to the position instead is miscompiled by rustc 1.95 with `-O`.
        if self.peek() != byte {
            return false;
        }
        self.position += 1;
        true
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.position += 1;
        }
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.eat(byte) || {
            self.skip_space();
            self.eat(byte)
        }
    }

    #[inline(always)]
    fn expect(&mut self, vm: &Vm, byte: u8, complaint: &str) -> JsResult<()> {
        if self.eat_token(byte) { Ok(()) } else { Err(self.error(vm, complaint)) }
    }

    #[cold]
    fn error(&self, vm: &Vm, complaint: &str) -> Throw {
        syntax_error::located(vm, U::chars(self.text), self.position, complaint)
    }

    #[cold]
    fn unexpected(&self, vm: &Vm) -> Throw {
        match self.peek() {
            b'"' => self.error(vm, "Unexpected string in"),
            b'-' | b'0'..=b'9' => self.error(vm, "Unexpected number in"),
            _ => syntax_error::unexpected_token(vm, U::chars(self.text), self.position),
        }
    }

    fn value(&mut self, vm: &mut Vm) -> JsResult<Value> {
        self.skip_space();
        let start = self.position;
        let value = match self.peek() {
            b'"' => {
                self.position += 1;
                JsString::new(vm, self.string(vm)?).into()
            }
            b'-' | b'0'..=b'9' => self.number(vm)?,
            b'{' => self.object(vm)?,
            b'[' => self.array(vm)?,
            b't' => self.word(vm, b"true", Value::TRUE)?,
            b'f' => self.word(vm, b"false", Value::FALSE)?,
            b'n' => self.word(vm, b"null", Value::NULL)?,
            _ => return Err(self.unexpected(vm)),
        };
        if let Some(records) = &mut self.records {
            records.note_value(vm, value, start..self.position);
        }
        Ok(value)
    }

    #[inline]
    fn word(&mut self, vm: &Vm, word: &[u8], value: Value) -> JsResult<Value> {
        if word.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err(self.unexpected(vm)) }
    }

    /// Parses a value of the container that starts at `container`, and leaves it in `values`.
    #[inline(always)]
    fn member(&mut self, vm: &mut Vm, container: usize, key: PropertyKey) -> JsResult<()> {
        let value = self.value(vm)?;
        self.values.push(vm, value);
        if let Some(records) = &mut self.records {
            records.note_member(vm, container, key);
        }
        vm.poll()
    }

    fn array(&mut self, vm: &mut Vm) -> JsResult<Value> {
        vm.check_stack()?;
        let (start, base) = (self.position, self.values.len());
        self.position += 1;
        if !self.eat_token(b']') {
            loop {
                self.member(vm, start, PropertyKey::index((self.values.len() - base) as u32))?;
                if !self.eat_token(b',') {
                    break;
                }
            }
            self.expect(vm, b']', "Expected ',' or ']' after array element in")?;
        }
        let array = Array::new(vm, &self.values[base..]);
        self.values.truncate(vm, base);
        Ok(array.into())
    }

    fn object(&mut self, vm: &mut Vm) -> JsResult<Value> {
        vm.check_stack()?;
        let (start, value_base, key_base) = (self.position, self.values.len(), self.keys.len());
        self.position += 1;
        if self.eat_token(b'}') {
            return Ok(Object::new(vm).into());
        }
        self.expect(vm, b'"', "Expected property name or '}' in")?;
        loop {
            let key = self.string(vm)?.into_key(vm);
            self.keys.push(vm, key);
            self.expect(vm, b':', "Expected ':' after property name in")?;
            self.member(vm, start, key)?;
            if !self.eat_token(b',') {
                break;
            }
            self.expect(vm, b'"', "Expected double-quoted property name in")?;
        }
        self.expect(vm, b'}', "Expected ',' or '}' after property value in")?;
        let object = Object::with_capacity(vm, self.object_prototype, self.keys.len() - key_base);
        self.keys[key_base..]
            .iter()
            .zip(&self.values[value_base..])
            .for_each(|(&key, &value)| object.init(vm, key, value));
        self.keys.truncate(vm, key_base);
        self.values.truncate(vm, value_base);
        Ok(object.into())
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Chars<'a> {
        let rest = &self.text[self.position..];
        let length = U::plain_prefix(rest);
        self.position += length;
        U::chars(&rest[..length])
    }

    /// The rest of a string whose opening quote has been read.
    #[inline(always)]
    fn string(&mut self, vm: &Vm) -> JsResult<Chars<'_>> {
        let head = self.plain_run();
        if self.eat(b'"') { Ok(head) } else { self.string_with_escapes(vm, head) }
    }

    #[inline(never)]
    fn string_with_escapes(&mut self, vm: &Vm, head: Chars<'_>) -> JsResult<Chars<'_>> {
        self.unescaped.truncate(0);
        self.unescaped.push_chars(head);
        while !self.eat(b'"') {
            if self.position == self.text.len() {
                return Err(self.error(vm, "Unterminated string in"));
            }
            if !self.eat(b'\\') {
                return Err(self.error(vm, "Bad control character in string literal in"));
            }
            let (unit, run) = (self.escape(vm)?, self.plain_run());
            self.unescaped.push_unit(unit);
            self.unescaped.push_chars(run);
        }
        Ok(self.unescaped.chars())
    }

    fn escape(&mut self, vm: &Vm) -> JsResult<u16> {
        let mut unit = match self.peek() {
            same @ (b'"' | b'\\' | b'/') => same.into(),
            b'b' => 0x08,
            b'f' => 0x0C,
            b'n' => 0x0A,
            b'r' => 0x0D,
            b't' => 0x09,
            b'u' => 0,
            _ if self.position == self.text.len() => return Err(self.unexpected(vm)),
            _ => return Err(self.error(vm, "Bad escaped character in")),
        };
        for _ in 0..if self.peek() == b'u' { 4 } else { 0 } {
            self.position += 1;
            let digit = char::from(self.peek())
                .to_digit(16)
                .ok_or_else(|| self.error(vm, "Bad Unicode escape in"))?;
            unit = unit << 4 | digit as u16;
        }
        self.position += 1;
        Ok(unit)
    }

    /// Reads at least one digit. `number` takes them on, and wraps if there are too many.
    #[inline(always)]
    fn digits(&mut self, vm: &Vm, mut number: u64, complaint: &str) -> JsResult<u64> {
        let start = self.position;
        while let digit @ b'0'..=b'9' = self.peek() {
            number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
        }
        if self.position == start { Err(self.error(vm, complaint)) } else { Ok(number) }
    }

    fn number(&mut self, vm: &Vm) -> JsResult<Value> {
        /// Up to this many digits fit a double exactly, as does that power of ten.
        const EXACT_DIGITS: usize = 15;
        let (start, is_negative) = (self.position, self.eat(b'-'));
        let first_digit = self.position;
        let mut digits = 0;
        if !self.eat(b'0') {
            digits = self.digits(vm, 0, "No number after minus sign in")?;
        } else if self.peek().is_ascii_digit() {
            return Err(self.unexpected(vm));
        }
        let mut decimals = 0;
        if self.eat(b'.') {
            let point = self.position;
            digits = self.digits(vm, digits, "Unterminated fractional number in")?;
            decimals = self.position - point;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(vm, 0, "Exponent part is missing a number in")?;
        } else if self.position - first_digit <= EXACT_DIGITS {
            let magnitude = if decimals == 0 {
                digits as f64
            } else {
                digits as f64 / 10_u64.pow(decimals as u32) as f64
            };
            return Ok(Value::number(if is_negative { -magnitude } else { magnitude }));
        }
        let ascii: smallvec::SmallVec<[u8; 32]> =
            self.text[start..self.position].iter().map(|&unit| unit.into() as u8).collect();
        let number = str::from_utf8(&ascii).ok().and_then(|text| text.parse().ok());
        Ok(Value::number(number.expect("a JSON number is a Rust number")))
    }
}
