;;; A doctrinal defender. Pairs take posts that cover the way in, hold their fire, warn the others, and withdraw by
;;; turns. Load `lookout.lisp` after it.
;;;
;;;   start -> muster -> find-approach -> find-opening -> find-post -> take-post -> hold -> fight -> seek-exit
;;;                                                           ^---------------------------------------'

(clear-all)

(define-model doctrinal
  (sgp :esc t :egs 0.5)

  (chunk-type defend style step
    room     ; the room that it holds,
    opening  ;   the opening that it covers,
    post     ;   and which of the posts for that is its own: 1 or 2
    partner
    orders   ; `hold-fire` or `fire-at-will`
    turn)    ; `moving` while it withdraws and its partner covers
  (define-chunks
    doctrinal start muster find-approach find-opening find-post choose-post take-post hold fight seek-exit
    hold-fire fire-at-will moving contact cover-me set)
  (goal-focus (isa defend style doctrinal step start))

  ;;; Pairing off. The second of a pair is the one whose partner comes just before it.

  (p muster
     =goal> style doctrinal step start
     ==>
     =goal> step muster orders hold-fire
     +space> kind self)

  (p be-first
     =goal> step muster
     =space> room =room partner =partner - previous =partner
     ==>
     =goal> step find-approach room =room partner =partner post 1
     +space> kind room shape hall)

  (p be-second
     =goal> step muster
     =space> room =room partner =partner previous =partner
     ==>
     =goal> step find-approach room =room partner =partner post 2
     +space> kind room shape hall)

  (p be-single
     =goal> step muster
     =space> room =room name =me partner nil
     ==>
     =goal> step find-approach room =room partner =me post 1
     +space> kind room shape hall)

  ;;; Taking a post that covers the way from the hall, or from wherever the enemy was reported.

  (p trace-approach
     =goal> step find-approach
     =space> name =approach
     ==>
     =goal> step find-opening
     +space> name =approach)

  (p know-no-approach
     =goal> step find-approach
     ?space> buffer failure
     ==>
     =goal> step find-opening
     +space> kind self)

  (p cover-approach
     =goal> step find-opening
     =space> opening =opening
     ==>
     =goal> step find-post opening =opening)

  (p cover-any-opening
     =goal> step find-opening room =room
     =space> opening nil
     ==>
     =goal> step choose-post
     +space> kind post room =room)

  (p find-post
     =goal> step find-post room =room opening =opening post =post
     ==>
     =goal> step choose-post
     +body> isa stance to standing
     +space> kind post room =room covers =opening <= rank =post rank highest)

  (p run-to-post
     =goal> step choose-post
     =space> name =post covers =opening
     ==>
     =goal> step take-post opening =opening
     +body> isa move to =post pace run face =opening)

  (p stay-put
     =goal> step choose-post
     ?space> buffer failure
     ==>
     =goal> step take-post)

  (p get-down
     =goal> step take-post turn nil
     ?body> state free
     ==>
     =goal> step hold orders hold-fire
     +body> isa stance to crouching)

  ;;; Holding fire until the enemy is in the room or close, or the shooting has started.

  (p spring-ambush
     =goal> orders hold-fire room =room
     =visual> relation enemy up t room =room
     ==>
     =goal> orders fire-at-will
     =visual>)

  (p defend-self
     =goal> orders hold-fire
     =visual> relation enemy up t < range 5
     ==>
     =goal> orders fire-at-will
     =visual>)

  (p join-in
     =goal> orders hold-fire
     =aural-location> kind shot
     ?visual> enemy t
     ==>
     =goal> orders fire-at-will)

  (p fire-from-post
     =goal> orders fire-at-will
     =visual> name =enemy relation enemy up t blocked nil
     ?weapon> state free loaded t
     ==>
     =visual>
     +weapon> isa fire at =enemy mode aimed)

  (p face-shots
     =goal> step hold
     =aural-location> name =sound kind shot friend nil > loudness 0.8
     ?visual> enemy nil unknown nil
     ==>
     +body> isa scan to =sound arc 90)

  ;;; Warning each other

  (p warn-of-approach
     =goal> step hold orders hold-fire room =room
     =visual> relation enemy up t room =approach - room =room >= range 5
     ?signal> state free
     ==>
     =visual>
     +signal> isa radio message contact room =approach)

  (p warn-of-fight
     =goal> step hold
     =visual> relation enemy up t room =room
     ?weapon> state busy
     ==>
     =goal> step fight
     =visual>
     +signal> isa radio message contact room =room
     +temporal> isa time)

  (p heed-warning
     =goal> step hold room =room
     =inbox> message contact room =approach - room =room
     ?visual> enemy nil
     ==>
     =goal> step find-opening
     +space> name =approach)

  (p note-warning
     =goal> room =room
     =inbox> message contact room =room
     ==>
     -inbox>)

  ;;; Withdrawing by turns. The first goes once the position is given away, while the second keeps firing. The second
  ;;; goes when the first is set, or when it has waited too long to hear so.

  (p first-breaks-off
     =goal> step fight post 1 room =room opening =opening
     =temporal> > ticks 32 ; about 2 s
     ==>
     =goal> step seek-exit
     +space> kind opening room =room escape t - name =opening)

  (p second-breaks-off
     =goal> step fight post 2 room =room opening =opening
     =temporal> > ticks 45 ; about 8 s
     ==>
     =goal> step seek-exit
     +space> kind opening room =room escape t - name =opening)

  (p withdraw-under-cover
     =goal> step seek-exit partner =partner
     =space> name =exit beyond =room
     ==>
     =goal> step find-post room =room opening =exit turn moving
     +signal> isa say to =partner message cover-me)

  (p stand-ground
     =goal> step seek-exit opening =opening
     ?space> buffer failure
     ==>
     =goal> step hold
     +body> isa turn to =opening)

  (p give-cover
     =goal> style doctrinal
     =inbox> message cover-me
     ==>
     =goal> orders fire-at-will)

  (p call-set
     =goal> step take-post turn moving partner =partner room =room opening =opening
     ?body> state free
     ==>
     =goal> turn nil
     +signal> isa radio to =partner message set room =room place =opening)

  (p withdraw-in-turn
     =goal> style doctrinal turn nil - room =room
     =inbox> message set room =room place =opening
     ==>
     =goal> step find-post room =room opening =opening))
