// Stands in for Headlamp's App, which the plugin SDK leaves out. All that it mounts is Headlamp's own.
// Its modules import each other in circles, and load only in the order of these first three.
import '@kinvolk/headlamp-plugin/lib/i18n/config';
import '@kinvolk/headlamp-plugin/lib/redux/stores/store';
import '@kinvolk/headlamp-plugin/lib/plugin/Plugins';
import './font.css';
import { addAPIProvider } from '@iconify/react';
import { ActivitiesRenderer } from '@kinvolk/headlamp-plugin/lib/components/activity/Activity';
import {
  darkTheme,
  lightTheme,
} from '@kinvolk/headlamp-plugin/lib/components/App/defaultAppThemes';
import RouteSwitcher from '@kinvolk/headlamp-plugin/lib/components/App/RouteSwitcher';
import Sidebar from '@kinvolk/headlamp-plugin/lib/components/Sidebar';
import { queryClient } from '@kinvolk/headlamp-plugin/lib/lib/queryClient';
import { setStore } from '@kinvolk/headlamp-plugin/lib/lib/router/createRouteURL';
import { createMuiTheme } from '@kinvolk/headlamp-plugin/lib/lib/themes';
import Plugins from '@kinvolk/headlamp-plugin/lib/plugin/Plugins';
import { setConfig } from '@kinvolk/headlamp-plugin/lib/redux/configSlice';
import { useTypedSelector } from '@kinvolk/headlamp-plugin/lib/redux/hooks';
import store from '@kinvolk/headlamp-plugin/lib/redux/stores/store';
import { Box, CssBaseline, ThemeProvider } from '@mui/material';
import { QueryClientProvider } from '@tanstack/react-query';
import { SnackbarProvider } from 'notistack';
import { ReactNode, Suspense } from 'react';
import { createRoot } from 'react-dom/client';
import { Provider } from 'react-redux';
import { BrowserRouter } from 'react-router-dom';

// Icons would otherwise be fetched from the internet.
addAPIProvider('', { resources: [`${location.origin}/icons`] });
setStore(store);
store.dispatch(setConfig({ clusters: { test: { name: 'test', auth_type: '', meta_data: {} } } }));

function Layout(): ReactNode {
  return (
    useTypedSelector(state => state.plugins.loaded) && (
      <Box
        display="grid"
        height="100vh"
        position="relative"
        overflow="hidden"
        gridTemplateColumns="min-content 1fr"
        gridTemplateRows="1fr min-content"
      >
        <Sidebar />
        <Box
          component="main"
          id="main"
          gridColumn="2 / 3"
          gridRow="1 / 2"
          overflow="auto"
          px={{ sm: 2 }}
        >
          <RouteSwitcher requiresToken={() => false} />
        </Box>
        {/* The details drawer, in which Headlamp opens its own pages by default. */}
        <ActivitiesRenderer />
      </Box>
    )
  );
}

const dark = matchMedia('(prefers-color-scheme: dark)').matches;

createRoot(document.getElementById('root')!).render(
  <Provider store={store}>
    <QueryClientProvider client={queryClient}>
      <ThemeProvider theme={createMuiTheme(dark ? darkTheme : lightTheme)}>
        <CssBaseline />
        <SnackbarProvider>
          <BrowserRouter>
            <Suspense>
              <Plugins />
              <Layout />
            </Suspense>
          </BrowserRouter>
        </SnackbarProvider>
      </ThemeProvider>
    </QueryClientProvider>
  </Provider>
);
