//! The steps of a render.

use std::collections::BTreeMap;

use crate::block::syntax::blocks;
use crate::error::Error;
use crate::prompt::Definition;
use crate::prompt::layout::Piece;
use crate::prompt::rendered::Rendered;
use crate::prompt::section::Placement;
use crate::prompt::session::{Pins, Session};
use crate::prompt::source::Scope;
use crate::prompt::turn::body_to_tell;
use crate::prompt::value::Value;
use crate::time::moment::Moment;

impl Definition {
    /// Returns new pins too, if they are due.
    pub(super) fn render(
        &self,
        session: &Session,
        texts: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<(Rendered, Option<Pins>), Error> {
        let now = self.now(session)?;
        let scope = Scope { now: &now, session };
        let values = self.sections.iter().map(|section| Value::ask(section, &scope));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let sections = || self.sections.iter().zip(&values);
        let pins = (session.pins.as_ref()).filter(|pins| pins.agent.as_deref() == session.agent());

        let mut pieces = Vec::new();
        for (index, (section, value)) in sections().enumerate() {
            let body = match (section.placement, pins) {
                (Placement::Turn, _) => None,
                (Placement::Pinned, Some(pins))
                    if !pins.renew || matches!(value, Value::Unavailable) =>
                {
                    pins.texts.get(&section.name).map(String::as_str)
                }
                _ => value.text(),
            };
            pieces.extend(body.map(|body| Piece { index, section, body }));
        }
        let new_pins = pins.is_none_or(|pins| pins.renew).then(|| take_pins(session, &pieces));
        let shed =
            session.budget().map_or(Ok(Vec::new()), |budget| self.layout.shed(&pieces, budget))?;
        pieces.retain(|piece| !shed.contains(&piece.section.name));
        let prefix = self.layout.join(pieces.iter());
        let in_prefix: BTreeMap<_, _> =
            pieces.iter().map(|piece| (&piece.section.name, piece.body)).collect();

        let mut latest = BTreeMap::new();
        for text in texts {
            latest.extend(
                blocks(text.as_ref())
                    .map(|block| (block.name.to_owned(), (block.tag, block.body.to_owned()))),
            );
        }
        let (mut turn, mut unavailable) = (Vec::new(), Vec::new());
        for (section, value) in sections() {
            let name = &section.name;
            if matches!(value, Value::Unavailable) {
                unavailable.push(name.clone());
            }
            let value = if shed.contains(name) { &Value::Absent } else { value };
            let body =
                body_to_tell(section, value, latest.get(name), in_prefix.get(name).copied())?;
            turn.extend(body.map(|body| section.tag().wrap(name, body)));
        }
        Ok((Rendered { prefix, turn: turn.join("\n"), now, shed, unavailable }, new_pins))
    }

    fn now(&self, session: &Session) -> Result<Moment, Error> {
        match session.zone() {
            Some(zone) => Ok(self.clock.now().in_zone(zone.clone())),
            None if self.require_zone => Err(Error::MissingZone),
            None => Ok(self.clock.now()),
        }
    }
}

fn take_pins(session: &Session, pieces: &[Piece<'_>]) -> Pins {
    let texts = (pieces.iter())
        .filter(|piece| piece.section.placement == Placement::Pinned)
        .map(|piece| (piece.section.name.clone(), piece.body.to_owned()));
    Pins { agent: session.agent().map(str::to_owned), texts: texts.collect(), renew: false }
}
