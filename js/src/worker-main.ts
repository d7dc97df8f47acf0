// The script inside the worker. Its first message is the compiled module, and the others are requests.
import { importNode } from './compile.js';
import { connect, type Request, type Send } from './protocol.js';
import { startReactor } from './reactor.js';

type Port = Pick<MessagePort, 'onmessage' | 'postMessage'>;

function serve(port: Port): void {
  let send: Send | undefined;
  port.onmessage = ({ data }) => {
    if (send) {
      const reply = send(data as Request);
      port.postMessage(reply, [reply.code.buffer]);
    } else {
      send = connect(data as WebAssembly.Module, startReactor);
      port.postMessage('ready');
    }
  };
}

if ('postMessage' in globalThis) serve(globalThis as unknown as Port);
else void importNode<{ parentPort: Port }>('worker_threads').then(({ parentPort }) => { serve(parentPort); });
