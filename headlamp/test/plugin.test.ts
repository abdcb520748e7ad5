// The packaged plugin, in Chromium, on a real cluster. The tests run in order, and each leaves the
// cluster as the next one needs it. They share one tab, so every change seen has come by a watch.
// Its user has exactly the manual's role.
import './chapters/waiting';
import './chapters/pages';
import './chapters/gates';
import './chapters/acting';
import './chapters/pausing';
import './chapters/teams';
import './chapters/reasons';
import './chapters/overrides';
import './chapters/lists';
import './chapters/narrow';
import './chapters/faults';
