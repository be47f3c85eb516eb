(clear-all)

(define-model doctrinal
  (sgp :esc t :egs 0.5)

  (chunk-type defend style step room opening post partner orders turn)
  (chunk-type (defence (:include defend)) first stance told)
  (define-chunks
    doctrinal start muster choose-room find-approach find-post find-second-post choose-post take-post hold fight seek-exit
    moving contact cover-me set check-approach covering reinforce)
  (goal-focus (isa defend style doctrinal step start))

  (p muster
     =goal> style doctrinal step start
     ==>
     =goal> step muster
     +space> kind self)

  (p be-first
     =goal> step muster
     =space> name =me room =room partner =partner - previous =partner
     ==>
     =goal> step choose-room room =room partner =partner post 1
     +space> kind room name =room)

  (p be-second
     =goal> step muster
     =space> room =room partner =partner previous =partner
     ==>
     =goal> step choose-room room =room partner =partner post 2
     +space> kind room name =room)

  (p be-single
     =goal> step muster
     =space> room =room name =me partner nil
     ==>
     =goal> step choose-room room =room partner =me post 1
     +space> kind room name =room)

  (p choose-room-before
     =goal> step choose-room room =room
     =space> kind room exits 1
     ==>
     +space> kind opening room =room shape room)

  (p choose-room-with-way-back
     =goal> step choose-room
     =space> kind opening beyond =room
     ==>
     =goal> step find-approach room =room
     +space> kind opening room =room exits highest x lowest y lowest)

  (p keep-own-room
     =goal> step choose-room room =room
     ?space> state free
     ==>
     =goal> step find-approach
     +space> kind opening room =room exits highest x lowest y lowest)

  (p cover-approach
     =goal> step find-approach
     =space> name =opening
     ==>
     =goal> step find-post opening =opening)

  (p know-no-approach
     =goal> step find-approach
     ?space> buffer failure
     ==>
     =goal> step take-post)

  (p find-post
     =goal> step find-post room =room opening =opening
     ==>
     =goal> step choose-post
     +body> isa stance to standing
     +space> kind post room =room covers =opening rank 1)

  (p support-find-crossfire
     =goal> step choose-post post 2 room =room
     =space> rank 1 covers =opening side =side
     ==>
     +space> kind post room =room covers =opening - side =side rank lowest)

  (p support-from-beside
     =goal> step choose-post post 2 room =room opening =opening
     ?space> buffer failure
     ==>
     =goal> step find-second-post
     +space> kind post room =room covers =opening <= rank 2 rank highest)

  (p run-to-post
     =goal> step choose-post
     =space> name =post covers =opening cover nil
     ==>
     =goal> step take-post stance prone
     +body> isa move to =post pace run face =opening)

  (p run-to-cover
     =goal> step choose-post
     =space> name =post covers =opening cover t
     ==>
     =goal> step take-post stance crouching
     +body> isa move to =post pace run face =opening)

  (p run-to-second-post
     =goal> step find-second-post
     =space> name =post covers =opening
     ==>
     =goal> step take-post stance crouching
     +body> isa move to =post pace run face =opening)

  (p stay-put
     =goal> step choose-post
     ?space> buffer failure
     ==>
     =goal> step take-post)

  (p stay-put-too
     =goal> step find-second-post
     ?space> buffer failure
     ==>
     =goal> step take-post)

  (p get-down
     =goal> step take-post stance =stance
     ?body> state free
     ==>
     =goal> step hold told nil turn nil
     +body> isa stance to =stance)

  (p get-low
     =goal> step take-post stance nil
     ?body> state free
     ==>
     =goal> step hold told nil turn nil
     +body> isa stance to crouching)

  (p fire-close
     =goal> style doctrinal
     =visual> name =enemy relation enemy up t blocked nil < range 6
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode hasty)

  (p fire-from-post
     =goal> style doctrinal
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode aimed)

  (p engage
     =goal> step hold
     ?weapon> state busy
     ==>
     =goal> step fight)

  (p face-enemy
     =goal> step fight
     =visual> relation enemy up t name =enemy
     ?weapon> state busy
     ?body> state free
     ==>
     =visual>
     +body> isa turn to =enemy)

  (p listen
     =goal> step hold
     =aural-location> name =sound friend nil - kind grenade - kind blast
     ?visual> enemy nil unknown nil
     ?aural> state free
     ==>
     +aural> isa sound name =sound)

  (p face-intruder
     =goal> step hold room =room
     =aural> name =sound room =room
     ==>
     +body> isa turn to =sound)

  (p trace-noise
     =goal> step hold room =room
     =aural> name =sound - room =room
     ==>
     =goal> step check-approach
     +space> kind opening room =room approach t :from =sound)

  (p keep-post
     =goal> step check-approach opening =opening
     =space> name =opening
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p change-post
     =goal> step check-approach - opening =opening
     =space> name =opening
     ==>
     =goal> step find-post opening =opening)

  (p find-no-approach
     =goal> step check-approach
     ?space> buffer failure
     ==>
     =goal> step hold)

  (p lull
     =goal> step fight opening =opening
     ?visual> enemy nil unknown nil
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  ;;; group: warnings

  (p warn-of-fight
     =goal> step fight room =room told nil opening =opening
     ?signal> state free
     ==>
     =goal> told t
     +signal> isa radio message contact room =room place =opening)

  (p heed-warning
     =goal> step hold room =room
     =inbox> message contact room =approach - room =room
     ?visual> enemy nil
     ==>
     =goal> step check-approach
     +space> kind opening room =room approach t :from =approach)

  ;;; group: withdrawal

  (p first-breaks-off
     =goal> step fight room =room opening =opening
     ?visual> enemy nil unknown nil
     ==>
     =goal> step seek-exit
     +space> kind opening room =room - name =opening shape room)

  (p withdraw-under-cover
     =goal> step seek-exit partner =partner
     =space> name =exit beyond =room
     ==>
     =goal> step find-post room =room opening =exit turn moving
     +signal> isa say to =partner message cover-me room =room place =exit)

  (p withdraw-in-turn
     =goal> style doctrinal step hold - room =room
     =inbox> message cover-me room =room place =opening
     ==>
     =goal> step find-post room =room opening =opening)

  ;;; end of group

  (p stand-ground
     =goal> step seek-exit opening =opening
     ?space> state free
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p ignore-message
     =goal> style doctrinal step hold
     =inbox>
     ==>
     -inbox>)

  (spp (fire-close :u 30) (fire-from-post :u 20) (support-find-crossfire :u 10) (support-from-beside :u 10) (face-enemy :u -5)
       (keep-own-room :u -10) (stand-ground :u -10) (lull :u -10) (ignore-message :u -10)))
