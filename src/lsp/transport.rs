//! Messages on standard input and output.

use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{Message, Notification};

/// The client's messages, until its stream ends. lsp-server's own reader stops at the first that
/// is malformed, and this one goes on.
pub fn listen() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = Message::read(&mut input).transpose() {
            let is_cut_off = matches!(&message, Err(it) if it.kind() != ErrorKind::InvalidData);
            if is_cut_off || sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn notify<N: lsp_types::notification::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.to_owned(), params))
}
