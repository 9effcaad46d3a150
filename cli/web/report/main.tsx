document.title = 'Weir';
