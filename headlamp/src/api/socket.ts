import { ApiProxy } from '@kinvolk/headlamp-plugin/lib';

export interface Socket {
  state: () => 'opening' | 'open' | 'ended';
  close: () => void;
}

const lookMilliseconds = 100;
/** If the browser refused to make the socket, there will never be one. */
const mostLooks = 600;

/** A WebSocket through Headlamp, which gives no message once it has been closed. */
export function openSocket<T>(cluster: string, url: string, take: (message: T) => void): Socket {
  let ended = false;
  const stream = ApiProxy.stream<T>(url, message => ended || take(message), {
    cluster,
    isJson: true,
    failCb: () => (ended = true),
  });

  // Headlamp makes the socket a moment later, and until then cancelling does nothing.
  function cancel(looksLeft: number): void {
    stream.cancel();
    if (!stream.getSocket() && looksLeft > 0) {
      setTimeout(() => cancel(looksLeft - 1), lookMilliseconds);
    }
  }

  return {
    state: () => {
      if (ended) {
        return 'ended';
      }
      return stream.getSocket()?.readyState === WebSocket.OPEN ? 'open' : 'opening';
    },
    close: () => {
      ended = true;
      cancel(mostLooks);
    },
  };
}
