import { vi } from 'vitest';

// The models extend Headlamp's real KubeObject. It imports these two for hooks and links, which the
// unit tests never use, and they import it back, in a circle that Vitest cannot load.
vi.mock('@kinvolk/headlamp-plugin/lib/lib/k8s/index.js', () => ({}));
vi.mock('@kinvolk/headlamp-plugin/lib/lib/router/index.js', () => ({}));
